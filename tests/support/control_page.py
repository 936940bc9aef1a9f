"""What the client asks of the gate in a running task, read from the page that they share."""

import struct
from pathlib import Path
from typing import NamedTuple


class Orders(NamedTuple):
    """The first members of `ControlPage`."""

    layout: int
    enforcing: bool
    one_at_a_time: bool
    follows_frames: bool
    times_batches: bool
    longest_backlog: int  # in nanoseconds


def environment_of(pid):
    entries = Path(f"/proc/{pid}/environ").read_text().split("\0")
    return dict(entry.split("=", 1) for entry in entries if entry)


def orders_for(pid):
    page = Path(environment_of(pid)["DIVVY_GATE_PAGE"]).read_bytes()
    return Orders(*struct.unpack_from("I????q", page))
