"""How long planning and simulating take."""

import os
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

from client import BUILD
from random_hosts import simulate_host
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


def random_hosts(report):
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = list(pool.map(simulate_host, range(500)))
    late = [seed for seed, each in enumerate(outcomes) if each["missed_deadlines"]]
    unfair = [seed for seed, each in enumerate(outcomes) if each["worst_share_error_percent"] > 15]
    idle = statistics.mean(each["devices"][0]["idle_percent"] for each in outcomes)
    report.judge("Of 500 hosts, with a missed deadline", f"{len(late)} {late}", not late)
    report.judge("Over 15% off their shares", f"{len(unfair)} {unfair}", not unfair)
    report.judge("Idle CPU time", f"{idle:.2f}%", idle < 1)


ALL = [plans, simulations, random_hosts]
