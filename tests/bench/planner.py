"""How long planning and simulating take."""

import statistics
import subprocess
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from client import BUILD
from simulation import Scenario

SIZES = (1_000, 10_000, 100_000)


def plans(report):
    for queue in ("calm", "hard"):
        printed = subprocess.check_output([BUILD / "tests/plan-timer", queue, *map(str, SIZES)])
        times = dict(zip(SIZES, map(float, printed.split()), strict=True))
        report.judge(f"10,000 tasks, {queue}", f"{times[10_000]:.2f} ms", times[10_000] <= 5)
        for few, many in pairwise(SIZES):
            growth = times[many] / times[few]
            figure = f"{times[few]:.2f} to {times[many]:.2f} ms, {growth:.1f} times"
            report.judge(f"From {few:,} to {many:,} tasks, {queue}", figure, growth <= 12)


def simulations(report):
    with tempfile.TemporaryDirectory() as folder:
        host = Scenario("ordinary", Path(folder))
        times = []
        for _ in range(5):
            start = time.monotonic()
            host.call().check_returncode()
            times.append(time.monotonic() - start)
    seconds = statistics.median(times)
    report.judge("30 simulated days of an ordinary host", f"{seconds:.2f} s", seconds <= 2)


ALL = [plans, simulations]
