"""When a load's kernels ran, by the driver's own profiling."""

from waiting import until


def spans(path):
    """Each kernel's start and end, in seconds."""
    text = path.read_text() if path.exists() else ""
    lines = text[: text.rfind("\n") + 1].splitlines()
    return [tuple(int(number) / 1e9 for number in line.split()) for line in lines]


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
        until(lambda log=log: spans(log))
    start = max(spans(log)[-1][1] for log in logs) + 1
    until(lambda: all(spans(log)[-1][1] > start + seconds for log in logs))
    kernels = [[span for log in group for span in spans(log)] for group in groups]
    return [busy_part(each, start, start + seconds) for each in kernels]
