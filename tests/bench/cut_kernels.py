"""The API's example, which cuts a long kernel into short ones."""

import functools
import itertools
import math
import os
import statistics
import subprocess
import tempfile
from pathlib import Path

from client import FINISH, OPENCL_LOAD, SCRATCH
from collatz import COLLATZ
from gate_frames import draw_beside, work_for
from kernel_log import spans
from rig import UNGATED, median_length, pace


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


def can_time_real_kernels(rig):
    return rig.backend.program == OPENCL_LOAD and rig.has_profiling and not rig.is_simulated


def cut_kernel(rig):
    """The API's example: cut under Divvy, in short runs that alternate with whole, ungated ones."""
    if not can_time_real_kernels(rig):
        return
    pairs = range(1, rig.pairs + 1)
    run = f"'{COLLATZ}' {example_size(*rig.backend.environment.items())}"
    # Each run has a folder of its own, so that its end is not taken for the task's.
    script = f"""for i in $(seq {len(pairs)}); do
        for way in whole cut; do
            mkdir {SCRATCH}/$way$i && cd {SCRATCH}/$way$i && echo 0 6 > in || exit
            if [ $way = cut ]; then {run} log=log; else {UNGATED} {run} whole log=log; fi || exit
            cd - > /dev/null
        done
    done; {FINISH}"""
    with rig.client() as (client, project):
        rig.backend.offer(project, script).task("t")
        client.start("--no_priority_change")
        assert project.report("t", 300)["exit_status"] == "0"
        whole, cut = (
            [spans(client.scratch / f"{way}{i}/log") for i in pairs] for way in ("whole", "cut")
        )
        results = {path.read_text() for path in client.scratch.glob("*/out")}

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
    if not can_time_real_kernels(rig):
        return
    size = example_size(*rig.backend.environment.items())
    seconds = min(rig.window, 2 if rig.is_brief else 10)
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


ALL = [cut_kernel, cut_kernel_beside_renderer]
