"""What a test driver has been asked, from the file that TEST_COUNTS names."""

import struct
from collections import namedtuple

Counts = namedtuple("Counts", "commands events markers flushes queries work")


def counts(path):
    """`work` is in nanoseconds. Everything is 0 before the driver has made the file."""
    layout = struct.Struct(f"{len(Counts._fields)}q")
    data = path.read_bytes() if path.exists() else b""
    return Counts(*layout.unpack_from(data.ljust(layout.size, b"\0")))
