"""What a long queue costs, beside Debian's stock client, and whether the cost grows with time."""

import contextlib
import json
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

import power_cuts
from client import Client
from processes import running_in
from project import Key, Project
from queues import NAP, write_queue
from rpc import Caller, enter_own_network
from soak import soak
from stock import Stock
from waiting import until

SIZES = [int(size) for size in os.environ.get("SIZES", "1000 10000 100000").split()]
JUDGED_SIZE = 10_000
MINUTE = 60
PATIENCE = 900
# By name: the unit, and how many times better than stock Divvy must be.
TARGETS = {
    "exit to next start": ("ms", 50),
    "CPU for each task": ("ms", 10),
    "written for each task": ("kB", 50),
    "start to first RPC": ("ms", 3),
    "memory": ("MiB", 1),
    "idle CPU": ("ms a minute", 1),
}


def figures_in(path):
    lines = (line.split() for line in Path(path).read_text().splitlines())
    return {
        words[0].rstrip(":"): int(words[1]) for words in lines if words[1:2] and words[1].isdigit()
    }


def helpers_of(client):
    return running_in(client.dir, "divvy-")


def cpu_time(client):
    """In milliseconds, with the helpers, and with the children that have ended."""
    total = 0
    for pid in [client.process.pid, *helpers_of(client)]:
        with contextlib.suppress(OSError):
            total += time.clock_gettime(~pid << 3 | 2)
    fields = Path(f"/proc/{client.process.pid}/stat").read_text().split(")")[1].split()
    return 1000 * (total + sum(map(int, fields[13:15])) / os.sysconf("SC_CLK_TCK"))


def memory(client):
    """In MiB: what is resident of the client, and what its helpers have to themselves."""
    own = figures_in(f"/proc/{client.process.pid}/status")["VmRSS"]
    return (
        own + sum(figures_in(f"/proc/{p}/status")["RssAnon"] for p in helpers_of(client))
    ) / 1024


def written(client):
    """In kB: by system calls, or as whole pages if that is more."""
    counts = figures_in(f"/proc/{client.process.pid}/io")
    return max(counts["wchar"], counts["write_bytes"]) / 1000


@contextlib.contextmanager
def computer(kind, cpus, server=Project):
    """Neither client finds a GPU. `kind` is "divvy" or "stock"."""
    enter_own_network()
    with tempfile.TemporaryDirectory() as folder:
        client = Client(Path(folder) / "data", os.environ | {"OCL_ICD_VENDORS": folder})
        client.write(
            "cc_config.xml",
            f"<cc_config><options><ncpus>{cpus}</ncpus><skip_cpu_benchmarks>1</skip_cpu_benchmarks>"
            "</options></cc_config>",
        )
        client.prefer(disk_interval=60, suspend_cpu_usage=0, run_if_user_active=1)
        client = Stock(client) if kind == "stock" else client
        with contextlib.closing(server("alpha", Key(Path(folder) / "key.pem"))) as project:
            try:
                yield client, project
            finally:
                end(client)


def end(client):
    """A process may start another just before it is killed."""
    while left := running_in(client.dir):
        for pid in left:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
    if client.process:
        client.process.wait()


def time_start(client):
    start = time.perf_counter()
    with client.output.open("a") as log:
        client.process = subprocess.Popen(
            client.command(), stdout=log, stderr=log, env=client.environment
        )
    while True:
        try:
            Caller(client.port).seconds_for("<get_cc_status/>")
            return 1000 * (time.perf_counter() - start)
        except ConnectionError:
            assert client.process.poll() is None, client.log
            time.sleep(0.002)


def starting(kind, size):
    with computer(kind, 2) as (client, project):
        times = []
        while len(times) < 5 and sum(times) < 20_000:
            write_queue(client, project, size, "9000 /dev/null")
            times.append(time_start(client))
            end(client)
    return {"start to first RPC": statistics.median(times)}


def idling(kind, size):
    """The first minute is left out, in which Divvy stores its state."""
    with computer(kind, 2) as (client, project):
        write_queue(client, project, size, "9000 /dev/null")
        time_start(client)
        until(lambda: len(running_in(client.dir, "nap")) == 2, PATIENCE)
        time.sleep(MINUTE)
        before = cpu_time(client)
        time.sleep(MINUTE)
        return {"idle CPU": cpu_time(client) - before, "memory": memory(client)}


def turning_over(kind, size, prepare=lambda client: None):
    with computer(kind, 1) as (client, project):
        prepare(client)
        record = client.dir.parent / "scratch/naps"
        record.touch()
        write_queue(client, project, size, f"0.2 {record}")
        time_start(client)

        def counts():
            return len(record.read_text().splitlines()), cpu_time(client), written(client)

        until(lambda: counts()[0] >= 2, PATIENCE)
        first, cpu_before, written_before = counts()
        time.sleep(MINUTE)
        last, cpu_after, written_after = counts()
        naps = [
            list(map(float, line.split())) for line in record.read_text().splitlines()[first:last]
        ]
    in_apps = 1000 * sum(nap[2] for nap in naps)
    return {
        "exit to next start": 1000 * statistics.median(b[0] - a[1] for a, b in pairwise(naps)),
        "CPU for each task": (cpu_after - cpu_before - in_apps) / len(naps),
        "written for each task": (written_after - written_before) / len(naps),
    }


def beside_stock(report):
    """Each start is timed alone. The rest runs at once, with a core for each client."""
    enter_own_network()
    by_size = {}
    for size in SIZES:
        figures = {kind: starting(kind, size) for kind in ("divvy", "stock")}
        with ThreadPoolExecutor(4) as pool:
            jobs = [(k, pool.submit(m, k, size)) for m in (idling, turning_over) for k in figures]
            for kind, job in jobs:
                figures[kind] |= job.result()
        by_size[size] = figures["divvy"]
        for name, (unit, factor) in TARGETS.items():
            ours, theirs = figures["divvy"][name], figures["stock"][name]
            line = f"{size} tasks, {name}", f"{ours:.1f} {unit}; stock {theirs:.1f}"
            report.judge(*line, factor * ours <= theirs) if size == JUDGED_SIZE else report.say(
                *line
            )
    for small, large in pairwise(SIZES):
        growth = max(by_size[large][name] / by_size[small][name] for name in TARGETS)
        report.judge(
            f"growth from {small} to {large}",
            f"{growth:.1f} times at most",
            growth <= large / small,
        )


def pending_uploads(report):
    """5,000 tasks, 5,000 uploads, and a task that ends every 5 s."""
    for name, faults in (("while the server is down", [503] * 1000), ("while they are sent", [])):
        with computer("divvy", 4) as (client, project):
            write_queue(client, project, 5000, "20 /dev/null", uploads=5000)
            project.faults["upload"] = faults
            time_start(client)
            caller, times, before = Caller(client.port), [], cpu_time(client)
            deadline = time.monotonic() + MINUTE
            while time.monotonic() < deadline:
                times.append(1000 * caller.seconds_for("<get_cc_status/>"))
                time.sleep(0.1)
            load = (cpu_time(client) - before) / (10 * MINUTE)
            slow = statistics.quantiles(times, n=100, method="inclusive")[-1]
            figure = (
                f"99% of calls in {slow:.1f} ms, {load:.1f}% of a core, {len(project.uploads)} sent"
            )
            report.judge(f"5,000 uploads {name}", figure, slow <= 200 and load < 10)


class Endless(Project):
    """Keeps the client at 1,000 tasks, each with an input to fetch."""

    sent = 0

    def prepare(self, _request):
        self.requests.clear()
        for _ in range(1000 + len(self.reports) - self.sent):
            self.task(f"task_{self.sent:06}_of_a_usual_length", "0 /dev/null")
            self.sent += 1
        self.say("<request_delay>3</request_delay><next_rpc_delay>3</next_rpc_delay>")


def many_finished(report):
    with computer("divvy", 4, Endless) as (client, project):
        client.attach(project.app(NAP))
        time_start(client)
        sizes = []
        for count in range(10_000, 50_001, 10_000):
            until(lambda count=count: len(project.reports) >= count, PATIENCE)
            sizes.append(figures_in(f"/proc/{client.process.pid}/status")["VmRSS"] / 1024)
    assert {each["exit_status"] for each in project.reports} == {"0"}
    figure = ", ".join(f"{size:.1f}" for size in sizes)
    report.judge("MiB after each 10,000 finished tasks", figure, sizes[-1] <= 1.05 * sizes[0])


def kills(report):
    """Four clients get 250 each, as most of the time goes to waiting."""

    def one(seed):
        with computer("divvy", 2) as (client, project):
            return soak(client, project.key, 250, seed)

    enter_own_network()
    with ThreadPoolExecutor(4) as pool:
        faults, figures = zip(*pool.map(one, range(4)), strict=True)
    report.judge("faults after 1,000 kills", list(filter(None, faults)) or "none", not any(faults))
    for name in ("tasks", "reports sent again"):
        report.say(name, sum(each[name] for each in figures))
    slowest = max(each["slowest restart"] for each in figures)
    report.judge("from a restart to a running task", f"{slowest:.2f} s at worst", slowest <= 3)


def cuts(report):
    """It needs root, to mount an image."""

    def one(kind):
        command = ["unshare", "-nm", sys.executable, "-B", power_cuts.__file__, kind, "300", "1"]
        return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)

    with ThreadPoolExecutor(2) as pool:
        ours, theirs = pool.map(one, ("divvy", "stock"))
    report.judge("after 300 power cuts", ours, not ours["faults"])
    report.say("stock", theirs)


ALL = [beside_stock, pending_uploads, many_finished, kills, cuts]
