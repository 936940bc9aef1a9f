"""Targets for heat and power, giving way to other programs, and what sensing costs.

On the test GPU a thermal model is the truth. On a real card it is the sensor itself, the room
cannot be changed, and the targets lie halfway between the card's idle and busy readings.
"""

import contextlib
import itertools
import math
import os
import statistics
import time
from pathlib import Path

from drivers.thermal_card import ThermalCard
from kernel_log import last_end, spans
from renderers import running
from rig import coming_pace, start_load
from waiting import until

WIDE = 4224


@contextlib.contextmanager
def sensed(rig, settings="", **model):
    """A client that is not yet started, its project, and the thermal model if there is one."""
    with rig.client() as (client, project), contextlib.ExitStack() as stack:
        card = stack.enter_context(ThermalCard(client, **model)) if rig.is_simulated else None
        client.limit(100, f"<yield_to_others>1</yield_to_others>{settings}")
        yield client, project, card


def scaled(rig, seconds):
    """A rehearsal is over in a moment."""
    return seconds if rig.window >= 1 else min(seconds, 2)


def watch(client, field, seconds):
    readings, end = [], time.monotonic() + seconds
    while time.monotonic() < end:
        readings.append(client.gpus()[0][field])
        time.sleep(0.5)
    return readings


def modelled_temperature(rig, tau):
    settle = max(40, 3 * tau)
    with sensed(rig, "<max_temperature>60</max_temperature>", tau=tau) as (client, project, card):
        start_load(rig, client, project, rig.load(0.001, 0.02))
        errors, parts = [], []
        for room in (30, 35):
            card.room = room
            time.sleep(settle)
            start = time.monotonic()
            time.sleep(settle / 2)
            errors += [abs(each.celsius - 60) for each in card.since(start)]
            parts.append(card.load(start) / ((60 - room) / card.rise))
        over = max(each.celsius for each in card.trace) - 60
    rig.report.judge(
        f"60 °C with a time constant of {tau} s, and a room that warms by 5",
        f"within {max(errors):.1f} once settled, at most {over:.1f} over, "
        f"{min(parts):.1%} of the work allowed",
        max(errors) <= 2 and over < 4 and min(parts) >= 0.95,
    )


def halfway(rig, client, project, field, option, warm_up):
    """Starts a load, and sets a target halfway to what it comes to. Gives that."""
    load = rig.load(0.001, 0.02, None if rig.is_simulated else WIDE)
    client.start("--no_priority_change").await_log("Scheduler request completed")
    time.sleep(scaled(rig, 2))
    idle = until(lambda: client.gpus()[0][field], 5)
    rig.backend.offer(project).task("t", load)
    project.ask(client)
    client.await_running(1)
    time.sleep(scaled(rig, warm_up))
    target = math.ceil((idle + client.gpus()[0][field]) / 2)
    client.divvycmd("set-gpu", option, str(target))
    return target


def temperature(rig):
    if rig.is_simulated and not rig.is_brief:
        for tau in (4, 20, 90):
            modelled_temperature(rig, tau)
        return
    with sensed(rig) as (client, project, _):
        target = halfway(rig, client, project, "temperature_celsius", "--max-temperature", 25)
        time.sleep(scaled(rig, 45))
        readings = watch(client, "temperature_celsius", scaled(rig, 20))
        share = client.gpus()[0]["boinc_percent"]
    rig.report.judge(
        f"a target of {target} °C",
        f"{min(readings):g} to {max(readings):g} °C once settled, at a share of {share:.0f}%",
        all(abs(reading - target) <= 2 for reading in readings),
    )


def power(rig):
    with sensed(rig) as (client, project, card):
        target = halfway(rig, client, project, "power_watts", "--max-watts", 5)
        time.sleep(scaled(rig, 10))
        start = time.monotonic()
        means = [statistics.mean(watch(client, "power_watts", scaled(rig, 10))) for _ in range(2)]
        if card and rig.window >= 1:
            means = [card.watts(start + offset, start + offset + 10) for offset in range(11)]
    error = max(abs(mean / target - 1) for mean in means)
    rig.report.judge(f"a target of {target} W", f"within {error:.1%} over 10 s", error <= 0.03)


def frame_rate(frames, start, end):
    return sum(start <= ended < end for _, ended in frames) / (end - start)


def play(rig, client, arguments, seconds):
    """Runs a program beside the client. Gives its kernels, and BOINC's parts from 3 s on."""
    log = client.dir / "game"
    log.unlink(missing_ok=True)
    command = [rig.backend.program, *arguments.split(), "log=game"]
    with running(command, cwd=client.dir, env=client.environment):
        until(lambda: last_end(log))
        time.sleep(scaled(rig, 3))
        parts = watch(client, "boinc_percent", scaled(rig, seconds))
    return spans(log), parts


def game(rig):
    for name, frame, gap in [
        ("never rests", 0.01, 0),
        ("idles for 40%", 0.006, 4000),
        ("idles for half of the time", 0.008, 8000),
    ]:
        arguments = f"{rig.load(frame, frame)} gap={gap}"
        alone = rig.alone(arguments, 1.5)
        own_rate = frame_rate(alone, alone[0][1], alone[-1][1])
        with sensed(rig) as (client, project, _):
            logs = start_load(rig, client, project, rig.load(0.001, 0.05), count=3)
            coming_pace(logs, 0.5)
            frames, parts = play(rig, client, arguments, 12)
            ended, ends = time.monotonic(), list(map(last_end, logs))
            for log, end in zip(logs, ends, strict=True):
                until(lambda log=log, end=end: last_end(log) > end)
            back = time.monotonic() - ended
        began = frames[0][0]
        seconds = [began + step / 10 for step in range(int(10 * (frames[-1][1] - began - 1)))]
        slow = [each for each in seconds if frame_rate(frames, each, each + 1) < 0.95 * own_rate]
        delay = max(slow, default=began - 0.1) + 0.1 - began
        changes = sum(a != b for a, b in itertools.pairwise(parts))
        rig.report.judge(
            f"a game of {own_rate:.0f} frames a second that {name}, beside three tasks",
            f"95% of that from {delay:.1f} s on; tasks back after {back:.1f} s; "
            f"{changes} changes of BOINC's part after 3 s",
            delay <= 3 and back <= 15 and changes == 0,
        )
        if rig.is_brief:
            break


def describe_parts(parts):
    runs = [f"{part:g}% for {len(list(run)) / 2:g} s" for part, run in itertools.groupby(parts)]
    return f"BOINC's part is {', '.join(runs)}"


def light_use(rig):
    """The idle desktop's whole day is a unit test, on a clock of its own."""
    with sensed(rig) as (client, project, _):
        logs = start_load(rig, client, project, rig.load(0.001, 0.05))
        coming_pace(logs, 0.5)
        _, idle = play(rig, client, f"{rig.load(0.0005, 0.0005)} gap=16000", 5)
        _, video = play(rig, client, f"{rig.load(0.004, 0.004)} gap=16000", 10)
    rig.report.judge("beside an idle desktop", describe_parts(idle), min(idle) == 100)
    rig.report.judge(
        "beside a video that takes a fifth of the card",
        describe_parts(video),
        min(video) >= 60 and max(video) <= 80,
    )


def cpu_seconds(pid):
    threads = Path(f"/proc/{pid}/task").iterdir()
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9


def sensing_cost(rig):
    """The whole of the client's time counts, with all else that it does for a running task."""
    with sensed(rig, "<max_temperature>45</max_temperature>") as (client, project, _):
        coming_pace(start_load(rig, client, project, rig.load(0.001, 0.05)), 0.5)
        pid = client.process.pid
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        names = {
            each: os.path.basename(os.readlink(f"/proc/{each}/exe")) for each in [pid, *children]
        }
        sensing = {"divvy", "divvy-sensors", "divvy-gpu-use"}
        pids = [each for each, name in names.items() if name in sensing]
        before, seconds = list(map(cpu_seconds, pids)), scaled(rig, 20)
        time.sleep(seconds)
        parts = [
            (cpu_seconds(each) - then) / seconds for each, then in zip(pids, before, strict=True)
        ]
    figures = ", ".join(f"{names[each]} {part:.3%}" for each, part in zip(pids, parts, strict=True))
    rig.report.judge("of a core, with a target being held", figures, sum(parts) < 0.003)


ALL = [temperature, power, game, light_use, sensing_cost]
