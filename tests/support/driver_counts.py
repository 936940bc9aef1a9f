"""What a test driver has been asked, from the file that TEST_COUNTS names."""

import struct
import time
from collections import namedtuple

from waiting import until

Counts = namedtuple("Counts", "commands events markers flushes queries work foreign_calls")


def counts(path):
    """`work` is in nanoseconds. Everything is 0 before the driver has made the file."""
    layout = struct.Struct(f"{len(Counts._fields)}q")
    data = path.read_bytes() if path.exists() else b""
    return Counts(*layout.unpack_from(data.ljust(layout.size, b"\0")))


def coming_share(path, seconds):
    """The part of the coming seconds for which the driver is given work, once it has had some."""
    until(lambda: counts(path).commands > 8)
    time.sleep(1)
    began, before = time.monotonic(), counts(path).work
    time.sleep(seconds)
    return (counts(path).work - before) / 1e9 / (time.monotonic() - began)
