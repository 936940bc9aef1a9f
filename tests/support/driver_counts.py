"""What a test driver has been asked, from the file that TEST_COUNTS names."""

import struct
import time
from collections import namedtuple

from waiting import until

Counts = namedtuple("Counts", "commands events markers flushes queries work foreign_calls overrun")


def counts(path):
    """`work` and `overrun` are in nanoseconds. All is 0 before the driver has made the file."""
    layout = struct.Struct(f"{len(Counts._fields)}q")
    data = path.read_bytes() if path.exists() else b""
    return Counts(*layout.unpack_from(data.ljust(layout.size, b"\0")))


def busy_seconds(path):
    seen = counts(path)
    return (seen.work + seen.overrun) / 1e9


def coming_share(path, seconds):
    """The part of the coming seconds for which the driver is busy, once it has had some work."""
    until(lambda: counts(path).commands > 8)
    time.sleep(1)
    began, before = time.monotonic(), busy_seconds(path)
    time.sleep(seconds)
    return (busy_seconds(path) - before) / (time.monotonic() - began)
