"""The targets of the time gate and the API, each measured beside the same load without Divvy."""

import functools
import itertools
import math
import os
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from client import FINISH, OPENCL_LOAD
from collatz import COLLATZ
from kernel_log import spans
from processes import cpu_seconds
from renderers import GL_RENDERER, under_divvy_run
from rig import UNGATED, Pace, coming_pace, median_length, pace
from waiting import until

WINDOW = 10


def start_load(rig, client, project, arguments, count=1):
    rig.backend.offer(project, gpus=int(100 / count) / 100)
    for number in range(count):
        project.task(f"t{number}", arguments)
    client.start("--no_priority_change")
    return [client.slot(f"t{number}") / "kernels" for number in range(count)]


def shares(rig):
    """Device time, by the driver's clock, as a part of what the load gets alone."""
    for kernel, brief in {0.0001: 90, 0.001: 50, 0.02: 50, 0.15: 10}.items():
        if rig.is_brief and kernel == 0.02:
            continue
        arguments = rig.load(kernel, batch_seconds=0.05)
        alone = pace(rig.alone(arguments, 2))
        with rig.client() as (client, project):
            logs = start_load(rig, client, project, arguments)
            for percent in [brief] if rig.is_brief else [10, 50, 90]:
                client.divvycmd("set-gpu", "--max", str(percent))
                [gated] = coming_pace(logs, WINDOW)
                got = 100 * gated.busy / alone.busy
                figure = f"{got:.1f}% of the time, {100 * gated.rate / alone.rate:.1f}% of the rate"
                rig.report.judge(
                    f"{percent}% with {1000 * kernel:g} ms kernels", figure, abs(got - percent) <= 2
                )


def split(rig):
    arguments = rig.load(0.001)
    alone = pace(rig.alone(arguments, 2))
    with rig.client("a", "b") as (client, *projects):
        rules = ""
        for project, percent in zip(projects, [75, 25], strict=True):
            rig.backend.offer(project).task(project.name, arguments)
            rules += f"<project><url>{project.url}</url><percent>{percent}</percent></project>"
        client.limit(100, rules)
        client.start("--no_priority_change")
        paces = coming_pace([client.slot(name) / "kernels" for name in "ab"], WINDOW)
    a, b = (100 * each.busy / alone.busy for each in paces)
    figure = f"{a:.1f}% and {b:.1f}%, at a cost of {100 - a - b:.2f}%"
    rig.report.judge("75/25 split", figure, abs(a - 75) <= 2 and abs(b - 25) <= 2 and a + b >= 99)


def cost_of_gate(rig, arguments):
    """The median losses, in percent, over short runs that alternate with ungated ones."""
    pairs = 3 if rig.is_brief else 15
    load = f"'{rig.backend.program}' {arguments} seconds=0.6"
    with rig.client() as (client, project):
        script = f"""for i in $(seq {pairs}); do
            {UNGATED} {load} log=../../alone$i && {load} log=../../gated$i || exit
        done; {FINISH}"""
        rig.backend.offer(project, script).task("t")
        client.start("--no_priority_change")
        assert project.report("t", 300)["exit_status"] == "0"

        paces = [
            [pace(spans(client.dir / f"{way}{i + 1}")[10:]) for way in ("alone", "gated")]
            for i in range(pairs)
        ]
    return Pace(
        rate=statistics.median(100 - 100 * gated.rate / alone.rate for alone, gated in paces),
        busy=statistics.median(100 - 100 * gated.busy / alone.busy for alone, gated in paces),
    )


def overhead(rig):
    for kernel, target in {0.001: 1, 0.00005: 3}.items():
        for how, batch_seconds in {"queued": 0.1, "each waited for": kernel}.items():
            cost = cost_of_gate(rig, rig.load(kernel, batch_seconds))
            rig.report.judge(
                f"overhead with {1000 * kernel:g} ms kernels, {how}",
                f"{cost.busy:.2f}% of the time, {cost.rate:.2f}% of the rate",
                cost.busy <= target,
            )


def clock_offset(log):
    """The host's clock less the device's, from how soon a kernel's end is in the log."""
    offsets = []
    for _ in range(3):
        size = log.stat().st_size
        while log.stat().st_size == size:
            time.sleep(0.0002)
        offsets.append(time.monotonic() - spans(log)[-1][1])
    return min(offsets)


def new_limit(rig):
    """From the call that lowers the limit to the first long pause in the work."""
    kernel = 0.001
    calls = []
    with rig.client() as (client, project):
        [log] = start_load(rig, client, project, rig.load(kernel, batch_seconds=0.2))
        until(lambda: spans(log))
        offset = clock_offset(log)
        for _ in range(5 if rig.is_brief else 10):
            calls.append(time.monotonic() - offset)
            for percent in (5, 100):
                client.rpc(f"<set_gpu_policy><max_percent>{percent}</max_percent></set_gpu_policy>")
                time.sleep(0.37)
        pauses = [
            end for (_, end), (start, _) in itertools.pairwise(spans(log)) if start - end > 0.015
        ]
    delays = [next(pause for pause in pauses if pause > call) - call for call in calls]
    figure = f"{1000 * statistics.median(delays):.0f} ms, at worst {1000 * max(delays):.0f} ms"
    rig.report.judge("a new limit takes effect in", figure, max(delays) <= 0.05 + kernel)


def waiting_cpu(rig):
    arguments = rig.load(0.02, batch_seconds=0.02)
    cost = cost_of_gate(rig, arguments)
    with rig.client() as (client, project):
        [log] = start_load(rig, client, project, arguments)
        until(lambda: spans(log))
        pid = client.pid("t0")
        before = cpu_seconds(pid, rig.workers)
        time.sleep(3)
        used = 100 * (cpu_seconds(pid, rig.workers) - before) / 3
    rig.report.judge(
        "CPU while waiting on 20 ms kernels",
        f"{used:.1f}% of a core, at a cost of {cost.busy:.2f}%",
        used <= 10 and cost.busy <= 2,
    )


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
    ]
    subprocess.run(
        under_divvy_run(client, *command) if is_hooked else command,
        cwd=client.dir,
        env=client.environment,
        check=True,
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
        work = work_for(rig, frame_seconds)
        with rig.client() as (client, project):
            by_itself, _ = draw(rig, client, hz, work, 2)
            logs = start_load(rig, client, project, arguments, count=3)
            unhooked, _, _ = draw_beside(rig, client, logs, hz, work, 1, is_hooked=False)
            on_time, frame_seconds, tasks = draw_beside(
                rig, client, logs, hz, work, 5 if rig.is_brief else WINDOW, is_hooked=True
            )
        name = f"{hz} Hz with frames of {1000 * frame_seconds:.1f} ms beside three tasks"
        got = tasks.busy / alone.busy / (1 - hz * frame_seconds)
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
                rig, client, logs, 60, work, 2 if rig.is_brief else WINDOW, is_hooked=False
            )
            rig.report.say(
                f"60 Hz, 10 ms frames, no hook, {'with' if setting else 'without'} desktop_fps",
                f"{on_time:.1%} on time; tasks at {tasks.rate / alone.rate:.0%} of one alone, "
                f"and at {quiet / alone.rate:.0%} before the renderer",
            )


@functools.cache
def example_size(*environment):
    """The example's arguments for one kernel of 150 ms, on the device of those settings."""
    numbers = 1 << 16
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "in").write_text("0 3")
        # The last leaves the kernel compiled, which PoCL does anew for launches with an offset.
        for log, way in enumerate(["whole", "whole", "whole", "cut"]):
            each = math.ceil(numbers / (1 << 24))
            size = [f"items={64 * math.ceil(numbers / each / 64)}", f"each={each}"]
            command = [COLLATZ, *size, way, f"log={log}"]
            subprocess.run(command, cwd=folder, env=os.environ | dict(environment), check=True)
            numbers *= 0.15 / median_length(spans(Path(folder, str(log))))
    return " ".join(size)


def runs_real_kernels(rig):
    return "libopencl_driver" not in rig.backend.environment.get("OCL_ICD_VENDORS", "")


def cut_kernel(rig):
    """The API's example: cut under Divvy, in short runs that alternate with whole, ungated ones."""
    if not runs_real_kernels(rig) or rig.backend.program != OPENCL_LOAD:
        return
    pairs = range(1, 4 if rig.is_brief else 16)
    run = f"'{COLLATZ}' {example_size(*rig.backend.environment.items())}"
    # Each run has a folder of its own, so that its end is not taken for the task's.
    script = f"""for i in $(seq {len(pairs)}); do
        for way in whole cut; do
            mkdir ../../$way$i && cd ../../$way$i && echo 0 6 > in || exit
            if [ $way = cut ]; then {run} log=log; else {UNGATED} {run} whole log=log; fi || exit
            cd - > /dev/null
        done
    done; {FINISH}"""
    with rig.client() as (client, project):
        rig.backend.offer(project, script).task("t")
        client.start("--no_priority_change")
        assert project.report("t", 300)["exit_status"] == "0"
        whole, cut = (
            [spans(client.dir / f"{way}{i}/log") for i in pairs] for way in ("whole", "cut")
        )
        results = {path.read_text() for path in client.dir.glob("*/out")}

    losses = [
        100 - 100 * (one[-1][1] - one[0][0]) / (many[-1][1] - many[0][0])
        for one, many in zip(whole, cut, strict=True)
    ]
    idle = statistics.median(
        100 * (pace(a).busy - pace(b).busy) for a, b in zip(whole, cut, strict=True)
    )
    launches = [1000 * (end - start) for each in cut for start, end in each]
    # Two may be in flight, and a driver might run both before another program's work.
    holds = [first + second for first, second in itertools.pairwise(launches)]
    name = f"a kernel of {1000 * median_length(itertools.chain(*whole)):.0f} ms, cut"
    for what, times in {"one launch": launches, "two launches": holds}.items():
        figure = f"{statistics.median(times):.1f} ms, at most {max(times):.1f} in {len(times)}"
        rig.report.judge(f"{name}, holds the device in {what} for", figure, max(times) < 20)
    loss = statistics.median(losses)
    rig.report.judge(
        f"{name}, loses", f"{loss:.2f}% of the rate, {idle:.2f}% of the time", loss <= 3
    )
    rig.report.judge(f"{name}, gives", f"{len(results)} result", len(results) == 1)


def cut_kernel_beside_renderer(rig):
    """No target: what cutting does for the frames."""
    if not runs_real_kernels(rig):
        return
    size = example_size(*rig.backend.environment.items())
    seconds = 2 if rig.is_brief else WINDOW
    work = work_for(rig, 0.006)
    for way in ("whole", "cut"):
        with rig.client() as (client, project):
            rig.backend.offer(project, COLLATZ).task(
                "t", f"{size} {way} log=kernels", given=b"0 9999"
            )
            client.start("--no_priority_change")
            logs = [client.slot("t") / "kernels"]
            on_time, _, task = draw_beside(rig, client, logs, 60, work, seconds, is_hooked=True)
        rig.report.say(
            f"60 Hz with frames of 6 ms beside a kernel of 150 ms, {way}",
            f"{on_time:.1%} of frames on time; the task has {task.busy:.0%} of the time",
        )


GATE = [shares, split, overhead, new_limit, waiting_cpu, cut_kernel]
DESKTOP = [renderer, unhooked_renderer, cut_kernel_beside_renderer]
