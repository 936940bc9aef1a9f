"""<gpu_usage>auto beside fixed numbers of tasks, and the simulator beside both.

The tasks are real processes on the test GPU. Their sizes differ by up to 20% either way, which
their server does not say. Each notes its own start and end, and all rates come from those notes.
"""

import contextlib
import json
import os
import random
import re
import statistics
from collections import namedtuple

from client import FINISH
from drivers.thermal_card import ThermalCard
from waiting import until

App = namedtuple("App", "name load batches gibibytes counts")
APPS = [
    App("launch-heavy", "iterations=100 batch=10 gap=1500", 300, 0, [1, 2, 3, 4, 5]),
    App("long kernels", "iterations=20000 batch=1 gap=500", 40, 0, [1, 2, 3]),
    # Two fit the card's memory, and a third would fail.
    App("bound by memory", "iterations=1000 batch=2 gap=6000", 200, 3, [1, 2]),
]
TASKS = 40
SEEDS = int(os.environ.get("SEEDS", "10"))

Note = namedtuple("Note", "batches start end")


def notes_in(client):
    lines = (client.scratch / "notes").read_text().splitlines()
    return [Note(*map(float, line.split())) for line in lines]


def rate_of(notes, tasks):
    """Batches a second, up to the end of that many tasks."""
    end = sorted(note.end for note in notes)[tasks - 1]
    done = sum(n.batches * max(0, min(1, (end - n.start) / (n.end - n.start))) for n in notes)
    return done / (end - min(note.start for note in notes))


@contextlib.contextmanager
def crunching(rig, app, usage, seed, tasks):
    """Gives the client after those tasks and the ones beside them, and its log after the first."""
    with rig.client() as (client, project), contextlib.ExitStack() as stack:
        run = f"'{rig.backend.program}' {app.load} events=0 batches=$1"
        if app.gibibytes:
            card = stack.enter_context(ThermalCard(client))
            (client.scratch / "app").write_text(card.app_that_takes(app.gibibytes, "$@"))
            run = f"sh '{client.scratch}/app' {app.load} events=0 batches=$1"
        (client.scratch / "notes").touch()
        note = f"echo $1 $start $(date +%s.%N) >> '{client.scratch}/notes'"
        rig.backend.offer(project, f"start=$(date +%s.%N); {run} || exit; {note}; {FINISH}")
        project.change_offer("<api_version>", "<flops>1e13</flops><api_version>")
        sizes = random.Random(seed)
        for number in range(tasks + 100):
            project.task(f"t{number}", str(round(app.batches * sizes.uniform(0.8, 1.2))))
        client.limit(100, f"<gpu_usage>{usage}</gpu_usage>")
        client.start("--no_priority_change")
        until(lambda: len(notes_in(client)) >= tasks, 600)
        log = client.log
        until(lambda: len(notes_in(client)) >= tasks + max(app.counts) + 1, 600)
        client.stop()
        assert all(report["exit_status"] == "0" for report in project.reports), client.log
        yield client, log


def simulated_rate(client, app, count):
    days = 0.005
    client.limit(100, f"<gpu_usage>{1 / count - 1e-4}</gpu_usage>")
    report = json.loads(client.divvycmd("simulate", str(client.dir), "--json", "--days", str(days)))
    return app.batches * report["finished"] / (days * 86_400)


def tune(rig, app):
    fixed = {}
    for count in app.counts:
        with crunching(rig, app, 1 / count - 1e-4, 0, 24) as (client, _):
            fixed[count] = rate_of(notes_in(client), 24)
    gains = ", ".join(f"{count}: {rate / fixed[1]:.2f}" for count, rate in fixed.items())
    rig.report.say(f"{app.name}, work by the number of tasks", gains)

    found, over_all, errors = [], [], []
    for seed in range(1, SEEDS + 1):
        with crunching(rig, app, "auto", seed, TASKS) as (client, log):
            found.append(int(["1", *re.findall(r"(\d+) tasks of app at once", log)][-1]))
            over_all.append(rate_of(notes_in(client), TASKS) / fixed[1])
            errors += [simulated_rate(client, app, n) / rate - 1 for n, rate in fixed.items()]
    hits = sum(fixed.get(count, 0) >= 0.94 * max(fixed.values()) for count in found)
    rig.report.judge(
        f"{app.name}, within 6% of the best after {TASKS} tasks",
        f"{hits} of {SEEDS} seeds, with {found}",
        hits >= 0.9 * SEEDS,
    )
    rig.report.judge(
        f"{app.name}, all {TASKS} beside one at a time",
        f"{min(over_all):.2f} to {max(over_all):.2f}",
        min(over_all) >= 0.97,
    )
    mean = statistics.mean(map(abs, errors))
    rig.report.judge(
        f"{app.name}, simulate beside the fixed numbers",
        f"{min(errors):+.0%} to {max(errors):+.0%}; {mean:.0%} on average",
        max(map(abs, errors)) <= 0.1,
    )


def launch_heavy(rig):
    tune(rig, APPS[0])


def long_kernels(rig):
    tune(rig, APPS[1])


def bound_by_memory(rig):
    tune(rig, APPS[2])


ALL = [launch_heavy, long_kernels, bound_by_memory]
