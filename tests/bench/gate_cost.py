"""What the gate costs when it has nothing to enforce, each beside the same load without it."""

import contextlib
import itertools
import statistics
from dataclasses import replace

from backends import simulated_opencl
from client import FINISH, SCRATCH
from driver_counts import counts
from input_watcher import InputWatcher
from kernel_log import spans
from rig import UNGATED, Pace, coming_rate, pace, rounds, start_load

SHORT_LAUNCHES = 16384


@contextlib.contextmanager
def run_in_pairs(rig, arguments, pairs):
    """One task runs the load without and with the gate by turns. Gives each pair's folders."""
    load = f"'{rig.backend.program}' {arguments} rounds=rounds"
    script = f"""export TEST_COUNTS=counts; for i in $(seq {pairs}); do
        mkdir {SCRATCH}/alone$i {SCRATCH}/gated$i
        (cd {SCRATCH}/alone$i && {UNGATED} {load}) && (cd {SCRATCH}/gated$i && {load}) || exit
    done; {FINISH}"""
    with rig.client() as (client, project):
        rig.backend.offer(project, script).task("t")
        client.start("--no_priority_change")
        report = project.report("t", 300)
        assert report["exit_status"] == "0", report["stderr_out"]
        yield [
            (client.scratch / f"alone{i + 1}", client.scratch / f"gated{i + 1}")
            for i in range(pairs)
        ]


def median_loss(pairs, measure):
    return statistics.median(100 - 100 * measure(gated) / measure(alone) for alone, gated in pairs)


def batch_rate(folder):
    """The first batch, in which a driver may compile, is left out."""
    done = rounds(folder / "rounds")
    return (len(done) - 1) / (done[-1].done - done[0].done)


def busy_time(folder):
    kernels = spans(folder / "kernels")
    return pace(kernels[len(kernels) // len(rounds(folder / "rounds")) :]).busy


def cost_of_gate(rig, arguments, batches):
    """The median losses, in percent."""
    with run_in_pairs(rig, f"{arguments} batches={batches + 1}", rig.pairs) as pairs:
        rate = median_loss(pairs, batch_rate)
        is_timed = rig.has_profiling and "events=0" not in arguments
        return Pace(rate, median_loss(pairs, busy_time) if is_timed else rate)


def judge_cost(rig, name, cost, target):
    """A CPU's speed varies, so there it goes by the time in which kernels run."""
    figure = f"{cost.rate:.2f}% of the rate, {cost.busy:.2f}% of the time"
    rig.report.judge(name, figure, (cost.busy if rig.workers else cost.rate) <= target)


def short_launches(rig):
    return f"{rig.load(5e-6)} batch={SHORT_LAUNCHES} events=0"


def events_and_flushes(rig):
    """Only a test driver counts them."""
    if not rig.is_simulated:
        return
    with run_in_pairs(rig, f"{short_launches(rig)} batches=1", 1) as [folders]:
        alone, gated = (counts(folder / "counts") for folder in folders)
    events, flushes = gated.events - alone.events, gated.flushes - alone.flushes
    rig.report.judge(
        f"added to {SHORT_LAUNCHES:,} launches of 5 µs",
        f"{events} events, {flushes} flushes, {gated.queries - alone.queries} queries",
        events + flushes < 200,
    )


def cpu_per_launch(rig):
    """The app's thread while it queues, and all the time of the other threads."""

    def microseconds(folder):
        done = rounds(folder / "rounds")
        others = [each.cpu - each.thread_cpu for each in done]
        batches = zip(done[1:], itertools.pairwise(others), strict=True)
        seconds = [each.queueing_cpu + after - before for each, (before, after) in batches]
        return 1e6 * statistics.median(seconds) / SHORT_LAUNCHES

    # A CPU's own computing would drown the figure.
    if rig.workers:
        return
    with run_in_pairs(rig, f"{short_launches(rig)} batches=5", rig.pairs) as pairs:
        alone = statistics.median(microseconds(alone) for alone, _ in pairs)
        added = statistics.median(microseconds(gated) for _, gated in pairs) - alone
        loss = median_loss(pairs, batch_rate)
    rig.report.judge(
        "CPU added to each queued 5 µs launch",
        f"{added:.2f} µs on top of {alone:.2f}, at {loss:.2f}% of the rate",
        added <= 0.2,
    )


def overlap(rig):
    cost = cost_of_gate(rig, f"{rig.load(0.001, 0.2)} overlap=180000", batches=4)
    judge_cost(rig, "cost to an app that works for 180 ms while 200 ms of kernels run", cost, 1)


def overhead(rig):
    for kernel, target in {0.001: 1, 0.00005: 3}.items():
        for how, batch_seconds in {"queued": 0.1, "each waited for": kernel}.items():
            cost = cost_of_gate(rig, rig.load(kernel, batch_seconds), round(0.5 / batch_seconds))
            judge_cost(rig, f"overhead with {1000 * kernel:g} ms kernels, {how}", cost, target)


def waiting_cpu(rig):
    """On a CPU, the driver's own computing cannot be told apart from its waiting."""

    def percent(folder):
        first, *_, last = rounds(folder / "rounds")
        return 100 * (last.cpu - first.cpu) / (last.done - first.done)

    if rig.workers:
        return
    with run_in_pairs(rig, f"{rig.load(0.02, 0.02)} batches=30", rig.pairs) as pairs:
        alone, gated = (statistics.median(map(percent, side)) for side in zip(*pairs, strict=True))
        cost = median_loss(pairs, batch_rate)
    rig.report.judge(
        "CPU while waiting on 20 ms kernels",
        f"{gated:.1f}% of a core against {alone:.0f}%, at a cost of {cost:.2f}%",
        gated <= 10 and cost <= 2,
    )


def three_tasks_under(rig, states):
    """In any state but idle, a reserved unit may cost its share and three points."""
    arguments = f"{rig.load(0.00025, 0.001)} gap=1000 events=0"
    seconds = min(3, rig.window)
    if rig.is_simulated:
        # Three waits that spin would be short of cores here, which would flatter the gate.
        environment = rig.backend.environment | {"TEST_QUIRKS": "sleeps_in_wait"}
        rig = replace(rig, backend=replace(rig.backend, environment=environment))
    with rig.running_alone(arguments, 3) as copies:
        alone = coming_rate([folder for folder, _ in copies], seconds)
    for state in states:
        with rig.client() as (client, project), contextlib.ExitStack() as stack:
            if state != "input unseen":
                stack.enter_context(InputWatcher(client)).is_in_use = state == "in use"
            client.configure()
            client.prefer(idle_time_to_run=0.05)
            logs = start_load(rig, client, project, arguments, count=3)
            settle = 4 if state == "idle" else 1
            cost = 100 - 100 * coming_rate([log.parent for log in logs], seconds, settle) / alone
            [gpu, *_] = client.gpus()
        has_reserve = state != "idle" and gpu["boinc_percent"] < 100
        rig.report.judge(
            f"3 x 0.33 with gaps on {gpu['compute_units']} units, default settings, {state}",
            f"{cost:.1f}% of the rate is lost; BOINC's part is {gpu['boinc_percent']:.1f}%",
            cost <= (100 / gpu["compute_units"] + 3 if has_reserve else 1),
        )


def three_tasks(rig):
    """Only the OpenCL test driver has a card of 14 units."""
    if rig.is_simulated and rig.backend.name == "opencl":
        rig = replace(rig, backend=simulated_opencl("e"))
    three_tasks_under(rig, ["idle", "in use", "input unseen"])


ALL = [events_and_flushes, cpu_per_launch, overlap, three_tasks, overhead, waiting_cpu]
