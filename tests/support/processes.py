"""What /proc says of tasks' processes. Nothing here asks Divvy."""

import os
from pathlib import Path

from waiting import until

UNITS = 4


def running_in(folder, program=""):
    """The live processes that work in or below the folder, or name it as an argument."""
    found = []
    # Tests poll this, and with pathlib it would take a good part of a CPU.
    for pid in filter(str.isdigit, os.listdir("/proc")):
        try:
            with open(f"/proc/{pid}/cmdline", "rb") as file:
                words = file.read().decode(errors="replace").split("\0")
            places = [os.readlink(f"/proc/{pid}/cwd"), *words]
        except OSError:
            continue
        is_there = any(f"{place}/".startswith(f"{folder}/") for place in places)
        if is_there and Path(words[0]).name.startswith(program):
            found.append(int(pid))
    return found


def thread_seconds(thread):
    return int((thread / "schedstat").read_text().split()[0]) / 1e9


def worker_times(pid):
    """The CPU seconds of the PoCL worker thread of each compute unit.

    PoCL starts one thread for each unit, in order and after the app's own, and /proc lists threads
    in the order of their creation.
    """
    threads = [Path(f"/proc/{pid}/task/{each}") for each in os.listdir(f"/proc/{pid}/task")]
    workers = [each for each in threads[1:] if (each / "comm").read_text() != "divvy-gate\n"]
    return [thread_seconds(each) for each in workers[-UNITS:]]


def wait_until_computing(pid):
    until(lambda: len(times := worker_times(pid)) == UNITS and sum(times) > 0.1)


def busy_units(times):
    """The units that did the work. Each must have done a fair part of it, or next to none."""
    print("CPU seconds by unit:", times)
    parts = [each / sum(times) for each in times]
    assert all(part > 0.1 or part < 0.02 for part in parts), times
    return {unit for unit, part in enumerate(parts) if part > 0.1}


def units_used(*pids, cpu_seconds=1.0):
    """For each process, the units that it has used, once all have worked at the same time."""
    for pid in pids:
        wait_until_computing(pid)
    start = {pid: sum(worker_times(pid)) for pid in pids}
    until(lambda: all(sum(worker_times(pid)) > start[pid] + cpu_seconds for pid in pids))
    return [busy_units(worker_times(pid)) for pid in pids]


def cpu_seconds(pid, workers=0):
    """Of the process's threads, less that many of PoCL's workers."""
    in_all = sum(map(thread_seconds, Path(f"/proc/{pid}/task").iterdir()))
    return in_all - sum(worker_times(pid)[-workers:] if workers else [])
