"""When opencl-load's kernels ran, by the driver's own profiling."""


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
