"""Clocks that the test moves, for an unmodified client."""

import struct
import time

from client import BUILD


class Clock:
    """Make it before the client starts."""

    def __init__(self, client):
        self.client = client
        self.file = client.dir.parent / "clock"
        self.file.touch()
        self.passed = 0
        self.set_ahead(0)
        client.environment |= {
            "LD_PRELOAD": "libwall-clock.so",
            "LD_LIBRARY_PATH": f"{client.environment['LD_LIBRARY_PATH']}:{BUILD / 'tests'}",
            "DIVVY_TEST_CLOCK": str(self.file),
            "TZ": "UTC",
        }

    def set_ahead(self, seconds):
        self.ahead = round(seconds)
        with self.file.open("r+b") as file:
            file.write(struct.pack("qq", self.ahead, self.passed))

    def now(self):
        return time.time() + self.ahead

    def advance(self, seconds):
        """The client would notice the jump by itself, but only after some seconds."""
        self.set_ahead(self.ahead + seconds)
        self.client.rpc("<read_global_prefs_override/>")

    def let_pass(self, seconds):
        """Moves the steady clock too, as if the computer had been running for that long."""
        self.passed += seconds
        self.advance(seconds)
