"""When a load's kernels ran, by the driver's own profiling."""

import os

from waiting import until


def span_in(line):
    return tuple(int(number) / 1e9 for number in line.split())


def spans(path):
    """Each kernel's start and end, in seconds."""
    text = path.read_text() if path.exists() else ""
    return [span_in(line) for line in text.split("\n")[:-1]]


def last_end(path):
    """When the last kernel ended, or 0. Polling a whole log would take a CPU from the load."""
    if not path.exists():
        return 0
    with path.open("rb") as log:
        log.seek(max(0, log.seek(0, os.SEEK_END) - 512))
        whole_lines = log.read().split(b"\n")[:-1]
    return span_in(whole_lines[-1])[1] if whole_lines else 0


def busy_part(kernels, start, end):
    """The part of that time in which any of the kernels ran."""
    busy, reached = 0, start
    for first, last in sorted(kernels):
        busy += max(0, min(last, end) - max(first, reached))
        reached = max(reached, last)
    return busy / (end - start)


def overlap(some, others):
    """The seconds for which kernels of both lists ran at once."""
    both = some + others
    start, end = min(both)[0], max(last for _, last in both)
    parts = [busy_part(kernels, start, end) for kernels in (some, others, both)]
    return (parts[0] + parts[1] - parts[2]) * (end - start)


def next_shares(*groups, seconds=3):
    """The part of the coming seconds in which each group of logs has a kernel running."""
    logs = [log for group in groups for log in group]
    for log in logs:
        until(lambda log=log: last_end(log))
    start = max(last_end(log) for log in logs) + 1
    until(lambda: all(last_end(log) > start + seconds for log in logs))
    kernels = [[span for log in group for span in spans(log)] for group in groups]
    return [busy_part(each, start, start + seconds) for each in kernels]
