"""Applications that hold the GPU one at a time: 3 x 0.33 of one, or 2 x 0.5 of the other."""

import time
from itertools import groupby, pairwise

import pytest

from backends import OPENCL
from client import BUILD, FINISH, OPENCL_LOAD
from kernel_log import overlap, spans
from processes import running_in
from waiting import until

pytestmark = pytest.mark.alone

USAGES = {"thirds": 0.33, "halves": 0.5}
FULL_BATCHES = {(3, 0), (0, 2)}


def check_batches(history):
    """`history` has, for each stretch of time, its length and the number of each app's tasks."""
    full = sum(length for length, batch in history if batch in FULL_BATCHES)
    part = full / sum(length for length, _ in history)
    print(f"A full batch ran for {part:.1%} of the time")
    assert not any(all(batch) for _, batch in history)
    assert part >= 0.9


def turns_in(history):
    return len(list(groupby(batch for _, batch in history if batch in FULL_BATCHES)))


def test_turns_change_at_checkpoints(client, new_project):
    for name, usage in USAGES.items():
        project = new_project(name).app(BUILD / "lib/divvy/demo-primes", name, gpus=usage)
        for number in range(4):
            project.task(f"{name}{number}", app=name, given=b"0 100000")
    client.prefer(cpu_scheduling_period_minutes=0.25)
    client.start()
    until(lambda: running_in(client.dir / "slots"))
    looks = []

    def has_gone_round():
        # The second count of thirds tells a change of turn between the two looks from a meeting.
        thirds, halves, again = (
            len(running_in(client.dir, app)) for app in ("thirds", "halves", "thirds")
        )
        looks.append((time.monotonic(), (min(thirds, again), halves)))
        return turns_in(looks) >= 3

    until(has_gone_round, 180)
    check_batches([(end - start, batch) for (start, batch), (end, _) in pairwise(looks)])


def test_turns_of_apps_that_never_checkpoint_change_at_task_ends(client, new_project, tmp_path):
    """Three seconds stand for an hour of POEM's 66 minutes and Einstein's 125."""
    OPENCL.use(client)
    projects, logs = {}, {}
    for name, seconds, count in (("thirds", 3.3, 12), ("halves", 6.25, 4)):
        program = f'{OPENCL_LOAD} seconds={seconds} iterations=1000 "$@" && {FINISH}'
        projects[name] = new_project(name).app(program, name, gpus=USAGES[name])
        logs[name] = [tmp_path / f"{name}{number}" for number in range(count)]
        for log in logs[name]:
            projects[name].task(log.name, f"log={log}", app=name)
    client.prefer(cpu_scheduling_period_minutes=0.05)
    client.start()
    for name, project in projects.items():
        assert {project.report(log.name)["exit_status"] for log in logs[name]} == {"0"}

    kernels = [[spans(log) for log in logs[name]] for name in USAGES]
    lives = [[(task[0][0], task[-1][1]) for task in app] for app in kernels]
    times = sorted(time for app in lives for life in app for time in life)
    history = [
        (end - start, tuple(sum(first <= start < last for first, last in app) for app in lives))
        for start, end in pairwise(times)
    ]
    assert overlap(*([span for task in app for span in task] for app in kernels)) < 1e-6
    assert turns_in(history) >= 3
    check_batches(history)
