"""Limits in time, judged by the driver's profiling of each kernel."""

import pytest

from client import BUILD, FINISH, OPENCL_LOAD
from kernel_log import busy_part, overlap, spans
from processes import running_in, units_used
from waiting import until

IN_TIME = "<enforce_with>time_gate</enforce_with>"


def load(log, batch=4, seconds=600):
    return f"listed {seconds} 5000 {batch} '{log}'"


def next_shares(*groups, seconds=4):
    """The part of the coming seconds in which each group of logs has a kernel running."""
    logs = [log for group in groups for log in group]
    start = max(until(lambda log=log: spans(log))[-1][1] for log in logs) + 1.5
    until(lambda: all(spans(log)[-1][1] > start + seconds for log in logs))
    kernels = [[span for log in group for span in spans(log)] for group in groups]
    return [busy_part(each, start, start + seconds) for each in kernels]


# On a busy computer a kernel waits for a CPU, which the gate charges and profiling leaves out.
def about(share):
    return pytest.approx(share * 0.9, abs=share * 0.2)


def test_ten_percent_is_one_unit_for_two_fifths_of_the_time(client, project, tmp_path):
    project.app(OPENCL_LOAD, gpus=1).task("t", load(tmp_path / "t"))
    client.configure("<max_percent>10</max_percent>")
    client.start()

    assert next_shares([tmp_path / "t"]) == [about(0.4)]
    assert units_used(client.pid("t"), cpu_seconds=0.1) == [{3}]
    assert client.gpus()[0]["slices"][0]["measured_percent"] == about(10)


def test_a_new_limit_bites_in_the_running_process(client, project, tmp_path):
    project.app(OPENCL_LOAD, gpus=1).task("t", load(tmp_path / "t", batch=50))
    client.configure(IN_TIME + "<max_percent>60</max_percent>")
    client.start()
    pid = client.pid("t")
    assert next_shares([tmp_path / "t"]) == [about(0.6)]

    client.divvycmd("set-gpu", "--max", "20")
    assert next_shares([tmp_path / "t"]) == [about(0.2)]
    assert client.pid("t") == pid
    assert client.gpus()[0]["slices"][0]["enforcement"] == "time_gate"


def test_tasks_of_one_project_share_one_budget(client, project, tmp_path):
    project.app(OPENCL_LOAD, gpus=0.33)
    for name in "abc":
        project.task(name, load(tmp_path / name))
    client.configure(IN_TIME + "<max_percent>40</max_percent>")
    client.start()

    assert next_shares([tmp_path / name for name in "abc"]) == [about(0.4)]


def test_projects_on_the_same_units_take_exclusive_slots_of_time(client, new_project, tmp_path):
    rules = IN_TIME
    for name, percent in {"a": 50, "b": 25}.items():
        project = new_project(name).app(OPENCL_LOAD, gpus=1).task(name, load(tmp_path / name))
        rules += f"<project><url>{project.url}</url><percent>{percent}</percent></project>"
    client.configure(rules)
    client.start()

    assert next_shares([tmp_path / "a"], [tmp_path / "b"]) == [about(0.5), about(0.25)]
    assert overlap(spans(tmp_path / "a"), spans(tmp_path / "b")) < 1e-6


def test_elapsed_time_is_reported_as_weighted_by_the_share(client, project, tmp_path):
    script = f"'{OPENCL_LOAD}' {load(tmp_path / 't', seconds=8)} && {FINISH}"
    project.app(script, gpus=1).task("t")
    client.configure("<max_percent>25</max_percent>")
    client.start()

    assert 2 <= float(project.report("t")["final_elapsed_time"]) < 6


def test_two_apps_take_turns_in_full_batches_and_never_meet(client, new_project):
    for name, usage in {"thirds": 0.33, "halves": 0.5}.items():
        project = new_project(name).app(BUILD / "lib/divvy/demo-primes", name, gpus=usage)
        for number in range(4):
            project.task(f"{name}{number}", app=name, given=b"0 100000")
    client.prefer(cpu_scheduling_period_minutes=0.05)
    client.start()

    batches = []

    def has_gone_round():
        # The second count of thirds tells a change of turn between the two looks from a meeting.
        thirds, halves, again = (
            len(running_in(client.dir, app)) for app in ("thirds", "halves", "thirds")
        )
        assert not (thirds and halves and again)
        for batch in {(thirds, 0), (0, halves)} & {(3, 0), (0, 2)} - set(batches[-1:]):
            batches.append(batch)
        return len(batches) >= 3

    until(has_gone_round, 120)
