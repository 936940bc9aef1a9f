"""What tasks cost a renderer, with and without Divvy's help."""

import statistics
import subprocess
from concurrent.futures import ThreadPoolExecutor

from kernel_log import spans
from renderers import GL_RENDERER, under_divvy_run
from rig import Pace, coming_pace, pace, start_load


def draw(rig, client, hz, work, seconds, is_hooked=False):
    """The part of the frames that were on time, and their mean length."""
    log = client.dir / "frames"
    log.unlink(missing_ok=True)
    command = [
        *rig.renderer_prefix,
        GL_RENDERER,
        f"hz={hz}",
        f"work={work}",
        f"seconds={seconds + 1}",
        f"device={'simulated' if rig.is_simulated else 'own'}",
    ]
    subprocess.run(
        under_divvy_run(client, *command) if is_hooked else command,
        cwd=client.dir,
        env=client.environment,
        check=True,
        timeout=seconds + 30,
    )
    frames = spans(log)
    frames = [frame for frame in frames if frame[2] > frames[0][2] + 1]
    on_time = sum(ended <= due + 1 / hz for _, ended, due in frames)
    return min(1, on_time / (hz * seconds - 1)), statistics.mean(
        ended - began for began, ended, _ in frames
    )


def work_for(rig, frame_seconds):
    with rig.client() as (client, _):
        work = 20
        for _ in range(2):
            work = max(1, round(work * frame_seconds / draw(rig, client, 10, work, 0.5)[1]))
    return work


def draw_beside(rig, client, logs, hz, work, seconds, is_hooked):
    """Frames on time, their length, and the tasks' pace in all meanwhile."""
    with ThreadPoolExecutor() as pool:
        drawing = pool.submit(draw, rig, client, hz, work, seconds + 2, is_hooked)
        paces = coming_pace(logs, seconds, settle=1.2)
        return *drawing.result(), Pace(
            sum(each.rate for each in paces), sum(each.busy for each in paces)
        )


def renderer(rig):
    arguments = rig.load(0.001, batch_seconds=0.05)
    alone = pace(rig.alone(arguments, 1.5))
    for hz, frame_seconds in {60: 0.006, 30: 0.02}.items():
        if rig.is_brief and hz == 30:
            continue
        work = work_for(rig, frame_seconds)
        with rig.client() as (client, project):
            by_itself, _ = draw(rig, client, hz, work, 2)
            logs = start_load(rig, client, project, arguments, count=3)
            unhooked, _, _ = draw_beside(rig, client, logs, hz, work, 1, is_hooked=False)
            on_time, frame_seconds, tasks = draw_beside(
                rig, client, logs, hz, work, rig.window, is_hooked=True
            )
        name = f"{hz} Hz with frames of {1000 * frame_seconds:.1f} ms beside three tasks"
        # A GPU's speed is steady, and there a kernel that is interrupted counts as running.
        part = tasks.busy / alone.busy if rig.workers else tasks.rate / alone.rate
        got = part / (1 - hz * frame_seconds)
        figure = (
            f"{on_time:.1%} of frames on time ({by_itself:.1%} alone, {unhooked:.1%} without "
            f"divvy-run); tasks get {got:.1%} of the time left over"
        )
        rig.report.judge(name, figure, on_time >= 0.99 and got >= 0.85)


def unhooked_renderer(rig):
    """No target: how well desktop_fps does from the slowdown alone."""
    arguments = rig.load(0.001, batch_seconds=0.05)
    alone = pace(rig.alone(arguments, 1.5))
    work = work_for(rig, 0.01)
    with rig.client() as (client, project):
        logs = start_load(rig, client, project, arguments, count=3)
        for setting in ("", "<desktop_fps>60</desktop_fps>"):
            client.limit(100, setting)
            client.divvycmd("--read_cc_config")
            quiet = sum(each.rate for each in coming_pace(logs, 2))
            on_time, _, tasks = draw_beside(
                rig,
                client,
                logs,
                60,
                work,
                min(rig.window, 2 if rig.is_brief else 10),
                is_hooked=False,
            )
            rig.report.say(
                f"60 Hz, 10 ms frames, no hook, {'with' if setting else 'without'} desktop_fps",
                f"{on_time:.1%} on time; tasks at {tasks.rate / alone.rate:.0%} of one alone, "
                f"and at {quiet / alone.rate:.0%} before the renderer",
            )


ALL = [renderer, unhooked_renderer]
