"""Gives the simulated GPU heat, power, a fan and memory, as the test driver for NVML reads them.

Its power is in proportion to the time for which it is busy, and its temperature follows that with
one time constant.
"""

import math
import struct
import threading
import time
from collections import namedtuple
from pathlib import Path

from backends import CUDA

ADDRESS = "0000:01:00.0"
GIB = 1 << 30

Moment = namedtuple("Moment", "time busy celsius joules")


class ThermalCard:
    def __init__(self, client, tau=4, rise=50, drives_display=True):
        CUDA.use(client)
        client.pose = ""
        client.environment["TEST_DISPLAY"] = ADDRESS if drives_display else ""
        self.state = Path(client.environment["TEST_GPU_STATE"])
        self.memory = self.state.with_suffix(".memory")
        self.memory.mkdir()
        self.tau, self.rise, self.room = tau, rise, 30
        self.idle_watts, self.busy_watts = 30, 250
        # A name here replaces the model's figure. None takes that sensor away.
        self.fixed = {}
        self.trace = [Moment(time.monotonic(), self.busy(), self.room, 0)]
        self.is_over = threading.Event()
        self.thread = threading.Thread(target=self.run)

    def __enter__(self):
        self.publish()
        self.thread.start()
        return self

    def __exit__(self, *_):
        self.is_over.set()
        self.thread.join()

    def busy(self):
        """The seconds for which it has worked."""
        if not self.state.exists():
            return 0
        with self.state.open("rb") as file:
            return struct.unpack("8xq", file.read(16).ljust(16, b"\0"))[0] / 1e9

    def run(self):
        while not self.is_over.wait(0.05):
            last, now, busy = self.trace[-1], time.monotonic(), self.busy()
            passed, worked = now - last.time, busy - last.busy
            settled = self.room + self.rise * worked / passed
            celsius = settled + (last.celsius - settled) * math.exp(-passed / self.tau)
            joules = self.idle_watts * passed + (self.busy_watts - self.idle_watts) * worked
            self.trace.append(Moment(now, busy, celsius, last.joules + joules))
            self.publish()

    def publish(self):
        now = self.trace[-1]
        figures = {
            "celsius": round(now.celsius),
            "milliwatts": round(1000 * (self.watts(now.time - 1) or self.idle_watts)),
            "millijoules": round(1000 * now.joules),
            "fan": round(min(100, max(0, 2.5 * (now.celsius - 40)))),
            "memory": 8 * GIB,
            "lists_use": 1,
        } | self.fixed
        lines = [f"{name} {figure}\n" for name, figure in figures.items() if figure is not None]
        self.state.with_suffix(".next").write_text("".join(lines))
        self.state.with_suffix(".next").replace(self.state.with_suffix(".sensors"))

    def since(self, start, end=math.inf):
        moments = []
        for moment in reversed(self.trace):
            if moment.time < start:
                break
            if moment.time <= end:
                moments.append(moment)
        return moments[::-1]

    def rate(self, field, start, end):
        first, *_, last = (self.since(start, end) or self.trace[-1:]) * 2
        if last is first:
            return None
        return (getattr(last, field) - getattr(first, field)) / (last.time - first.time)

    def watts(self, start, end=math.inf):
        return self.rate("joules", start, end)

    def load(self, start, end=math.inf):
        """The part of that time in which it was busy."""
        return self.rate("busy", start, end)

    def hold_memory(self, pid, gibibytes):
        (self.memory / str(pid)).write_text(str(int(gibibytes * GIB)))

    def app_that_takes(self, gibibytes, arguments=""):
        """A script for an app. It fails, as under a real driver, if that much is not free."""
        return f"""
            used=0
            for file in '{self.memory}'/*; do
                grep -qs '^State:.[^Z]' "/proc/${{file##*/}}/status" || continue
                used=$((used + $(cat "$file")))
            done
            [ $((used + {int(gibibytes * GIB)})) -le {8 * GIB} ] || exit 2
            echo {int(gibibytes * GIB)} > '{self.memory}'/$$
            exec '{CUDA.program}' {arguments}
        """
