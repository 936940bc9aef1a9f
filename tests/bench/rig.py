"""A client, a GPU and a load, set up for one measurement."""

import contextlib
import itertools
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections import namedtuple
from dataclasses import dataclass, field
from pathlib import Path

from backends import Backend
from busy_time import busy_seconds, thread_times
from client import NO_SANDBOX, Client
from kernel_log import busy_part, spans
from project import Key, Project
from renderers import running
from waiting import until

UNGATED = "env -u LD_PRELOAD -u OPENCL_LAYERS"
# No session of whoever measures may count as a desktop.
NO_DESKTOP = {
    "DISPLAY": "",
    "DBUS_SESSION_BUS_ADDRESS": "unix:path=/dev/null",
    "DBUS_SYSTEM_BUS_ADDRESS": "unix:path=/dev/null",
}

# A line of a load's file `rounds`; see load.h.
Round = namedtuple("Round", "began queued done queueing_cpu thread_cpu cpu", defaults=[0] * 3)


@dataclass
class Report:
    missed: list = field(default_factory=list)
    heading: str = ""

    def begin(self, heading):
        self.heading = heading
        print(f"\n{heading}", flush=True)

    def say(self, name, figure):
        print(f"       {name}: {figure}", flush=True)

    def judge(self, name, figure, is_met):
        print(f"{'ok    ' if is_met else 'MISSED'} {name}: {figure}", flush=True)
        if not is_met:
            self.missed.append(f"{name} ({self.heading})" if self.heading else name)


@dataclass
class Rig:
    backend: Backend
    report: Report
    # What makes the renderer share the device with the tasks.
    renderer_prefix: list = field(default_factory=list)
    # How many of the load's threads are the device's, which is then a CPU posing as a GPU.
    workers: int = 0
    # By how many points a share may be off.
    points: float = 2
    # Without it, the device's time is that for which the threads that compute are busy.
    has_profiling: bool = True
    # Longer kernels get more work-groups instead.
    most_iterations: int = 2**31 - 1
    # Fewer cases are measured.
    is_brief: bool = False
    # The seconds over which a share is taken, and the number of gated and ungated runs for a cost.
    window: float = 10
    pairs: int = 15
    # The load needs files that the sandbox would hide.
    lifts_sandbox: bool = False
    speeds: dict = field(default_factory=dict)

    @property
    def is_simulated(self):
        return "TEST_GPUS" in self.backend.environment

    @contextlib.contextmanager
    def client(self, *project_names):
        """Gives a client that is not yet started, and a project for each name."""
        with tempfile.TemporaryDirectory() as folder:
            client = Client(Path(folder) / "data", os.environ | NO_DESKTOP)
            client.pose = client.pose if self.workers else ""
            client.sandbox = NO_SANDBOX if self.lifts_sandbox else client.sandbox
            client.limit(100)
            client.prefer()
            self.backend.use(client)
            key = Key(Path(folder) / "key.pem")
            projects = [Project(name, key) for name in project_names or ["alpha"]]
            for project in projects:
                client.attach(project)
            try:
                yield client, *projects
            except Exception as error:
                for line in client.log.splitlines()[-8:]:
                    error.add_note(f"The client's log: {line}")
                raise
            finally:
                with contextlib.ExitStack() as stack:
                    for each in [*projects, client]:
                        stack.callback(each.close)

    def alone(self, arguments, seconds):
        """The kernels of the load without Divvy."""
        with self.client() as (client, _):
            command = [self.backend.program, *arguments.split(), f"seconds={seconds}"]
            subprocess.run(command, cwd=client.dir, env=client.environment, check=True)
            return spans(client.dir / "kernels")[1:]

    @contextlib.contextmanager
    def running_alone(self, arguments, count=1):
        """Gives the folder and the process of each copy of the load, which runs without Divvy."""
        with self.client() as (client, _), contextlib.ExitStack() as stack:
            command = [self.backend.program, *arguments.split(), "rounds=rounds"]
            copies = []
            for folder in (client.dir / str(number) for number in range(count)):
                folder.mkdir()
                process = stack.enter_context(running(command, cwd=folder, env=client.environment))
                copies.append((folder, process))
            for folder, process in copies:
                until(lambda f=folder, p=process: rounds(f / "rounds") or p.poll() is not None, 120)
                if process.returncode is not None:
                    raise subprocess.CalledProcessError(process.returncode, command)
            yield copies

    def use_alone(self, arguments):
        with self.running_alone(arguments) as [(folder, process)]:
            return self.coming_use(folder, process.pid, arguments, min(2, self.window), settle=0)

    def use_of_task(self, client, arguments, seconds):
        """It ends once the 5 s over which Divvy shows a share are all of steady work."""
        settle = max(0.7, min(self.window, 5.5 - seconds))
        return self.coming_use(client.slot("t0"), client.pid("t0"), arguments, seconds, settle)

    def coming_use(self, folder, pid, arguments, seconds, settle):
        """Over whole batches: how many end in a second, and the part of the time in their work."""

        def next_end():
            log = folder / "rounds"
            until(lambda: rounds(log))
            size, deadline = log.stat().st_size, time.monotonic() + 60
            while log.stat().st_size == size and time.monotonic() < deadline:
                time.sleep(0.002)
            return {} if self.has_profiling else thread_times(pid), rounds(log)

        next_end()
        time.sleep(settle)
        cpu_before, before = next_end()
        time.sleep(seconds)
        cpu_after, after = next_end()
        length = after[-1].done - before[-1].done
        if self.has_profiling:
            batch = int(re.findall(r"batch=(\d+)", arguments)[-1])
            until(lambda: len(spans(folder / "kernels")) >= batch * len(after))
            kernels = spans(folder / "kernels")[batch * len(before) : batch * len(after)]
            used = sum(end - start for start, end in kernels)
        else:
            used = busy_seconds(pid, cpu_before, cpu_after)
        return Pace((len(after) - len(before)) / length, used / length)

    def speed(self, groups):
        """The iterations that a kernel does in a second."""
        key = (self.backend.program, groups)
        if key not in self.speeds:
            arguments = f"iterations=10000 batch=10 events=0 groups={groups}"
            with self.running_alone(arguments) as [(folder, _)]:
                time.sleep(0.3)
                done = until(lambda: rounds(folder / "rounds")[3:])
            self.speeds[key] = 100_000 / statistics.median(each.done - each.began for each in done)
        return self.speeds[key]

    def load(self, kernel_seconds, batch_seconds=0.2, groups=None):
        """The arguments for kernels of that length, with a wait after about that much work."""
        groups = groups or (48 if self.workers else 132)
        iterations = max(1, round(kernel_seconds * self.speed(groups)))
        wider = -(-iterations // self.most_iterations)
        batch = max(1, round(batch_seconds / kernel_seconds))
        return f"iterations={iterations // wider} groups={groups * wider} batch={batch}"


def start_load(rig, client, project, arguments, count=1):
    """Starts the client with the tasks t0, t1 and so on, and gives their logs of kernels."""
    rig.backend.offer(project, gpus=int(100 / count) / 100)
    for number in range(count):
        project.task(f"t{number}", f"{arguments} rounds=rounds")
    client.start("--no_priority_change")
    return [client.slot(f"t{number}") / "kernels" for number in range(count)]


def rounds(path):
    return [Round(*numbers) for numbers in spans(path)]


def coming_rate(folders, seconds, settle=0.7):
    """The batches that those loads finish in a second, in all."""

    def batches(log):
        ends = [each.done for each in rounds(log)]
        return list(itertools.pairwise(ends))

    logs = [folder / "rounds" for folder in folders]
    return sum(each.rate for each in coming_pace(logs, seconds, settle, batches))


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


def coming_pace(logs, seconds, settle=0.7, read=spans):
    """Each log's pace over the same coming seconds. Nothing reads them meanwhile."""
    for log in logs:
        until(lambda log=log: read(log))
    time.sleep(settle)
    start = max(read(log)[-1][1] for log in logs) + 0.3
    time.sleep(seconds + 0.5)
    until(lambda: all(read(log)[-1][1] > start + seconds for log in logs))
    return [pace(read(log), start, start + seconds) for log in logs]
