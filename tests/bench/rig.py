"""A client, a GPU and a load, set up for one measurement."""

import contextlib
import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

from backends import Backend
from client import Client
from kernel_log import busy_part, spans
from project import Key, Project
from waiting import until

UNGATED = "env -u LD_PRELOAD -u OPENCL_LAYERS"


@dataclass
class Report:
    missed: list = field(default_factory=list)

    def say(self, name, figure):
        print(f"       {name}: {figure}", flush=True)

    def judge(self, name, figure, is_met):
        print(f"{'ok    ' if is_met else 'MISSED'} {name}: {figure}", flush=True)
        if not is_met:
            self.missed.append(name)


@dataclass
class Rig:
    backend: Backend
    report: Report
    # What makes the renderer share the device with the tasks.
    renderer_prefix: list = field(default_factory=list)
    # How many of the load's threads are the device's, which is then a CPU posing as a GPU.
    workers: int = 0
    is_brief: bool = False
    iterations_per_second: float = 0

    @contextlib.contextmanager
    def client(self, *project_names):
        """Gives a client that is not yet started, and a project for each name."""
        with tempfile.TemporaryDirectory() as folder:
            client = Client(Path(folder) / "data", os.environ)
            client.pose = client.pose if self.workers else ""
            client.limit(100)
            client.prefer()
            self.backend.use(client)
            key = Key(Path(folder) / "key.pem")
            projects = [Project(name, key) for name in project_names or ["alpha"]]
            for project in projects:
                client.attach(project)
            try:
                yield client, *projects
            finally:
                client.close()
                for project in projects:
                    project.close()

    def alone(self, arguments, seconds):
        """The kernels of the load without Divvy."""
        with self.client() as (client, _):
            command = [self.backend.program, *arguments.split(), f"seconds={seconds}"]
            subprocess.run(command, cwd=client.dir, env=client.environment, check=True)
            return spans(client.dir / "kernels")[1:]

    def load(self, kernel_seconds, batch_seconds=0.2):
        """The arguments for kernels of that length, with a wait after about that much work."""
        if not self.iterations_per_second:
            self.iterations_per_second = 20_000 / median_length(self.alone("iterations=20000", 0.7))
        iterations = max(1, round(kernel_seconds * self.iterations_per_second))
        return f"iterations={iterations} batch={max(1, round(batch_seconds / kernel_seconds))}"


@dataclass
class Pace:
    """Of the kernels in some stretch of time."""

    rate: float
    busy: float


def median_length(kernels):
    return statistics.median(end - start for start, end in kernels)


def pace(kernels, start=None, end=None):
    start, end = start or min(kernels)[0], end or max(kernels)[1]
    done = sum(
        max(0, min(last, end) - max(first, start)) / (last - first)
        for first, last in kernels
        if last > first
    )
    return Pace(done / (end - start), busy_part(kernels, start, end))


def coming_pace(logs, seconds, settle=0.7):
    """Each log's pace over the same coming seconds. Nothing reads them meanwhile."""
    for log in logs:
        until(lambda log=log: spans(log))
    time.sleep(settle)
    start = max(spans(log)[-1][1] for log in logs) + 0.3
    time.sleep(seconds + 0.5)
    until(lambda: all(spans(log)[-1][1] > start + seconds for log in logs))
    return [pace(spans(log), start, start + seconds) for log in logs]
