"""What a million tasks in the history cost."""

import os
import shutil
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from client import BUILD
from rpc import enter_own_network
from scale import JUDGED_SIZE, computer, time_start, turning_over

FILE = "divvy_history.sqlite"
COMMANDS = [
    "finished",
    "finished --json --last 100",
    "finished --failed",
    "finished --project p3 --device ATI:1",
    "finished --app none",
    "finished h1_00000000_O3aC01Cl1In0__O3AS1a_0",
    "stats --days 1",
    "metrics",
]


def milliseconds_for(client, command):
    start = time.perf_counter()
    client.divvycmd(*command.split())
    return 1000 * (time.perf_counter() - start)


def million_tasks(report):
    """Each command is timed whole, from the start of divvycmd to its end."""
    enter_own_network()
    with tempfile.TemporaryDirectory() as folder:
        full = Path(folder) / FILE
        subprocess.run([BUILD / "tests/history-filler", folder, "1000000", "10"], check=True)
        report.say("the file", f"{full.stat().st_size / 2**20:.0f} MiB")

        def furnish(client):
            """The copy is put out of the cache, as after a restart."""
            with open(shutil.copy(full, client.dir)) as copy:
                os.fsync(copy.fileno())
                os.posix_fadvise(copy.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)

        with computer("divvy", 1) as (client, _):
            furnish(client)
            time_start(client)
            for command in COMMANDS:
                times = [milliseconds_for(client, command) for _ in range(15)]
                figure = f"{statistics.median(times):.0f} ms; {max(times):.0f} at worst"
                report.judge(command, figure, statistics.median(times) <= 100)

        def leave_none(client):
            """A folder in its place keeps the client from any history."""
            (client.dir / FILE).mkdir()

        with ThreadPoolExecutor(2) as pool:
            jobs = [
                pool.submit(turning_over, "divvy", JUDGED_SIZE, p) for p in (furnish, leave_none)
            ]
            with_million, without = (job.result() for job in jobs)
    for name, figure in with_million.items():
        line = name, f"{figure:.1f}; {without[name]:.1f} without a history"
        report.judge(*line, figure <= 1.1 * without[name])


ALL = [million_tasks]
