"""What happens to a computer that nobody watches: GPUs come and go, tasks stall, clocks jump."""

import os
import re
import signal
import time
from pathlib import Path

import pytest

from backends import OPENCL, simulated_opencl
from client import COPY, FINISH, TEST_APP
from processes import cpu_seconds, running_in
from queues import write_queue
from waiting import stays, until

YEAR = 365 * 86400


def plug(client, cards, buses=""):
    for name, value in (("TEST_GPUS", cards), ("TEST_BUSES", buses)):
        Path(f"{client.environment['TEST_GPU_STATE']}.{name}").write_text(f"{value}\n")


def pass_until(clock, condition, step=10):
    """Gives the seconds that had to pass."""
    start = clock.passed
    until(lambda: condition() or clock.let_pass(step) or time.sleep(0.1))
    return clock.passed - start


def test_a_driver_that_loads_late_is_found_and_its_tasks_resume(client, project, clock):
    simulated_opencl("n").use(client).offer(project, TEST_APP).task("app0", "work 5").task(
        "app1"
    ).task("app2")
    client.start()
    [begun] = client.await_running(1)
    slot = client.slot(begun)
    until(lambda: (slot / "checkpoint").exists() and int((slot / "checkpoint").read_text()) >= 20)
    client.stop()

    plug(client, "")
    client.start()
    assert client.reason(begun) == "no NVIDIA GPU is available to BOINC"
    pass_until(clock, lambda: clock.passed >= 60)
    plug(client, "n")
    assert pass_until(clock, lambda: f"Resuming task {begun} from" in client.log) <= 120
    report = project.report(begun)
    assert report["exit_status"] == "0"
    assert int(re.findall(r"from step (\d+)", report["stderr_out"])[1]) >= 20
    assert {project.report(f"app{number}")["exit_status"] for number in range(3)} == {"0"}


def failing_once_unplugged(client, project, tmp_path, cards):
    """Its tasks fail at once, as real ones do, for as long as the file that this gives is there."""
    gone, done = tmp_path / "gone", tmp_path / "done"
    script = f"until [ -e '{done}' ]; do [ -e '{gone}' ] && exit 1; sleep 0.05; done; {FINISH}"
    simulated_opencl(cards).use(client).offer(project, script).tasks(4)
    client.start().await_running(len(cards))
    return gone, done


def test_a_gpu_that_vanishes_fails_no_task_and_is_used_when_it_is_back(
    client, project, clock, tmp_path
):
    gone, done = failing_once_unplugged(client, project, tmp_path, "g")
    plug(client, "")
    gone.touch()
    until(lambda: any("AMD 0 is gone" in notice for notice in client.notices()))
    client.await_running(0)
    assert client.gpus() == []
    assert {task["reason"] for task in client.explain()["tasks"]} == {
        "no AMD GPU is available to BOINC"
    }

    done.touch()
    plug(client, "g")
    pass_until(clock, lambda: len(project.reports) == 4)
    assert {report["exit_status"] for report in project.reports} == {"0"}


def test_the_task_of_a_vanished_gpu_goes_on_on_another(client, project, tmp_path):
    _, done = failing_once_unplugged(client, project, tmp_path, "gg")
    [victim] = client.gpus()[0]["slices"][0]["tasks"]
    pid = client.pid(victim["name"], "sh")
    plug(client, "g", "2")
    os.kill(pid, signal.SIGBUS)
    until(lambda: [gpu["id"] for gpu in client.gpus()] == ["0000:02:00.0"])

    done.touch()
    assert {project.report(f"app{number}")["exit_status"] for number in range(4)} == {"0"}


def test_a_task_that_fails_on_a_sound_gpu_is_reported(client, project):
    OPENCL.use(client).offer(project, "exit 7").task("t")
    client.start()
    assert project.report("t")["exit_status"] == "7"


@pytest.mark.alone
def test_a_stalled_task_is_restarted_and_a_busy_one_without_progress_is_not(client, project, clock):
    # At idle priority, Y would have to wait for its CPU time behind any other load.
    client.configure(options="<no_priority_change/>")
    project.app(TEST_APP).task("x", "work 2 idle").task("y", "work 2 spin")
    client.start()
    until(lambda: all(client.task(name).get("fraction_done") == "1.000000" for name in "xy"))
    x, y = client.pid("x"), client.pid("y")

    while clock.passed < 65 * 60:
        assert clock.passed > 59 * 60 or not client.notices()
        # In each of these 50 s, Y shows 0.2 s of CPU time.
        due = cpu_seconds(y) + 0.2
        until(lambda due=due: cpu_seconds(y) > due)
        clock.let_pass(50)
    client.await_log("Resuming task x from")
    [notice] = client.notices()
    assert notice.startswith("Task x has stalled")
    assert (client.pid("x") != x, client.pid("y")) == (True, y)
    assert client.log.count("Resuming task") == 1


@pytest.mark.parametrize("ending", ["sleep 600", "kill -SEGV $$"], ids=["lingers", "crashes"])
def test_a_finished_result_counts_whatever_its_process_does_next(client, project, clock, ending):
    project.app(f"echo start >&2; {COPY}; {ending}", gpus=1).tasks(2)
    client.start()
    pass_until(clock, lambda: len(project.reports) == 2, 20)

    for report in project.reports:
        assert (report["exit_status"], report["stderr_out"].count("start")) == ("0", 1)
    assert not running_in(client.dir / "slots")


def test_a_result_that_is_finished_while_the_client_exits_is_uploaded_once(client, project):
    script = f"echo start >&2; trap '{COPY}; exit 0' TERM; touch ready; sleep 600 & wait"
    project.app(script).task("t", refs="<copy_file/>")
    client.start()
    until((client.slot("t") / "ready").exists)
    assert client.stop() == 0

    client.start()
    report = project.report("t")
    assert (report["exit_status"], report["stderr_out"].count("start")) == ("0", 1)
    assert (project.hits["upload"], project.uploads["t_out"]) == (1, b"question")


def test_a_flood_on_stderr_is_cut_and_breaks_no_disk_bound(client, project, clock, tmp_path):
    wait = f"until [ -e '{tmp_path}/go' ]; do sleep 0.05; done"
    project.app(f"yes flood | head -n 9000000 >&2; touch over; {wait}; echo last >&2; {FINISH}")
    project.task("t", workunit="<rsc_disk_bound>1e6</rsc_disk_bound>")
    client.start()
    slot = client.slot("t")
    until(lambda: (slot / "over").exists() and (slot / "stderr.txt").stat().st_size <= 16 << 20)
    clock.let_pass(20)
    (tmp_path / "go").touch()

    report = project.report("t")
    assert report["exit_status"] == "0"
    assert report["stderr_out"].split()[-3:-1] == ["flood", "last"]


def test_a_clock_that_is_wrong_for_a_while_costs_no_task(client, project, clock):
    client.prefer(max_ncpus_pct=13)
    project.app(TEST_APP).tasks(3, "work 600")
    client.start()
    [running] = client.await_running(1)
    pid = client.pid(running)

    clock.advance(10 * YEAR)
    client.await_log("its clock was set ahead")
    assert stays(lambda: len(project.reports))
    clock.advance(-10 * YEAR)
    client.await_log("The clock was set back")
    assert {task["reason"] for task in client.explain()["tasks"][1:]} == {"no CPU is free"}
    assert (client.pid(running), project.reports) == (pid, [])


@pytest.mark.prompt_projects
def test_after_a_long_sleep_only_the_tasks_that_are_really_late_are_given_up(
    client, project, clock
):
    client.prefer(max_ncpus_pct=13)
    project.app(TEST_APP).tasks(2, "work 600", workunit="<rsc_fpops_bound>1e14</rsc_fpops_bound>")
    client.start()
    [running] = client.await_running(1)

    clock.advance(30 * 86400)
    client.await_log("The computer slept")
    assert 600 <= pass_until(clock, lambda: project.reports, 60) <= 900
    assert [report["exit_status"] for report in project.reports] == ["200"]
    assert float(client.task(running)["elapsed_time"]) < 1000


@pytest.mark.prompt_projects
def test_a_clock_that_is_set_back_makes_no_pause_longer(client, project, clock):
    project.faults["cgi"] = [500]
    client.start().await_log("trying again in")
    clock.advance(-YEAR)
    client.await_log("The clock was set back")
    assert pass_until(clock, lambda: project.requests, 20) <= 200


@pytest.mark.parallel_transfers
@pytest.mark.prompt_projects
def test_thousands_of_pending_uploads_are_each_sent_and_reported_once(client, project):
    write_queue(client, project, 5000, "5 /dev/null", uploads=2000)
    client.start()
    until(lambda: sum(each["name"].startswith("done") for each in project.reports) >= 2000)

    assert project.hits["upload"] == len(project.uploads) == 2000
    assert len({each["name"] for each in project.reports}) == len(project.reports)
