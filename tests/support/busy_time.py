"""When a driver that computes on the CPU is busy, by the system's account of its threads.

A thread is busy while it runs or waits for a CPU, so other load on the computer matters little.
The driver must compute on one thread at a time: ONE_WORKER and `on_one_thread` see to that.
"""

import contextlib
import os
import time
from pathlib import Path

ONE_WORKER = {"POCL_MAX_PTHREAD_COUNT": "1", "LP_NUM_THREADS": "1"}


def on_one_thread(driver, cpu=0):
    """A prefix for a command. Intel's runtime has a thread for each CPU that it may use."""
    cpus = sorted(os.sched_getaffinity(0))
    return f"taskset -c {cpus[cpu % len(cpus)]}" if driver.name == "intel" else ""


def thread_times(pid):
    """By thread, the seconds for which it has run, and has waited for a CPU."""
    times = {}
    for thread in Path(f"/proc/{pid}/task").iterdir():
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            ran, waited, _ = (thread / "schedstat").read_text().split()
            times[thread.name] = (int(ran) / 1e9, int(waited) / 1e9)
    return times


def busy_seconds(before, after):
    """Of the threads that did the computing. Those that only queue and follow work are left out."""
    spent = [
        [now - then for now, then in zip(times, before.get(thread, (0, 0)), strict=True)]
        for thread, times in after.items()
    ]
    most = max(ran for ran, _ in spent)
    return sum(ran + waited for ran, waited in spent if ran > most / 5)


def busy_parts(*pids, seconds):
    """For each process, the part of the coming seconds in which its driver is busy."""
    start, before = time.monotonic(), [thread_times(pid) for pid in pids]
    time.sleep(seconds)
    length, after = time.monotonic() - start, [thread_times(pid) for pid in pids]
    parts = [busy_seconds(*pair) / length for pair in zip(before, after, strict=True)]
    print("Busy:", *(f"{part:.3f}" for part in parts))
    return parts
