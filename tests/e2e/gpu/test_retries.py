"""GPU tasks that fail are tried again with weaker mechanisms, and last without the gate."""

import signal
from pathlib import Path

import pytest

from backends import OPENCL, simulated_opencl
from client import BUILD, FINISH, OPENCL_LOAD
from kernel_log import next_shares
from tolerance import about, expect
from waiting import until

DAY = 86400
FAILS_IF_GATED = "if grep -q libdivvy /proc/$$/maps; then echo gated >&2; exit 9; fi"


@pytest.fixture
def tries(tmp_path):
    """A file to which apps add a line for each of their starts, beginning with the task's name."""
    (tmp_path / "tries").touch()
    return tmp_path / "tries"


def noting(tries, script):
    return f"echo $1 ${{DIVVY_GATE_MECHANISM:-${{DIVVY_GATE_PAGE:+gate}}}} >> '{tries}'\n{script}"


def lines(tries):
    return tries.read_text().splitlines()


def run_next(client, project, name):
    project.task(name, name).ask(client)
    return project.report(name)["exit_status"]


def gate_variables(pid):
    entries = Path(f"/proc/{pid}/environ").read_text().split("\0")
    return [each for each in entries if each.startswith(("DIVVY_GATE", "LD_PRELOAD", "OPENCL_LAY"))]


def test_an_image_call_that_aborts_on_a_sub_device_of_pocl_ends_as_a_success(client, project):
    project.app(f"'{BUILD / 'tests/opencl-image'}' > out && {FINISH}", gpus=1)
    project.tasks(3, refs="<copy_file/>")
    client.start()

    reports = [project.report(f"app{number}") for number in range(3)]
    assert [each["exit_status"] for each in reports] == ["0"] * 3
    assert set(project.uploads.values()) == {f"{sum(range(256))}\n".encode()}
    assert ["Assertion" in each["stderr_out"] for each in reports] == [True, True, False]
    assert "Divvy: process exited with code 134. The next try runs" in reports[0]["stderr_out"]
    assert sum("finished with only its GPU time limited" in each for each in client.notices()) == 1


def test_an_app_that_fails_only_with_the_gate_is_remembered_and_tested_again_weekly(
    client, project, clock, tries, tmp_path
):
    mended = tmp_path / "mended"
    project.app(noting(tries, f"[ -e '{mended}' ] || {FAILS_IF_GATED}; {FINISH}"), gpus=1)
    project.task("a", "a").task("b", "b")
    client.start()
    assert [project.report(name)["exit_status"] for name in "ab"] == ["0", "0"]
    assert lines(tries) == ["a sub_device", "a time_gate", "a", "b sub_device", "b time_gate", "b"]
    until(
        lambda: any("and finished without Divvy's GPU limiter" in each for each in client.notices())
    )

    client.stop(signal.SIGKILL)
    client.start()
    assert run_next(client, project, "c") == "0"
    assert lines(tries)[6:] == ["c"]

    clock.advance(7 * DAY + 60)
    assert [run_next(client, project, name) for name in "de"] == ["0", "0"]
    assert lines(tries)[7:] == ["d sub_device", "d time_gate", "d", "e"]

    mended.touch()
    clock.advance(7 * DAY + 60)
    project.task("f", "f").change_offer("<report_deadline>1", "<report_deadline>2")
    project.ask(client)
    client.await_log("works with the usual way of sharing on AMD 0 again")
    assert lines(tries)[11:] == ["f sub_device"]


def test_an_app_that_fails_either_way_is_rerun_for_two_of_its_tasks(client, project, tries):
    OPENCL.use(client).offer(project, noting(tries, "echo broken >&2; exit 5"))
    for name in "abcdef":
        project.task(name, name)
    client.start()

    assert {project.report(name)["exit_status"] for name in "abcdef"} == {"5"}
    assert lines(tries) == ["a gate", "a", "b gate", "b", "c gate", "d gate", "e gate", "f gate"]
    assert project.report("a")["stderr_out"].count("broken") == 2
    assert len(project.reports) == 6


@pytest.mark.parametrize("refs", ["<copy_file/>", ""], ids=["in the slot", "linked"])
def test_nothing_that_a_failed_try_wrote_reaches_the_result(client, project, refs):
    out = "out" if refs else f"'{client.folder_of(project)}/t_out'"
    script = f"echo line >> {out}; [ -e mark ] && exit 3; touch mark; {FAILS_IF_GATED}; {FINISH}"
    OPENCL.use(client).offer(project, script).task("t", refs=refs)
    client.start()

    assert (project.report("t")["exit_status"], project.uploads["t_out"]) == ("0", b"line\n")


def test_a_task_that_has_saved_much_work_is_tried_again_from_its_checkpoint(client, project):
    script = f"[ -e saved ] || {{ touch saved; sleep 600; }}; {FAILS_IF_GATED}; {FINISH}"
    OPENCL.use(client).offer(project, script).task("t")
    client.start()
    slot = client.slot("t")
    until((slot / "saved").exists)
    client.stop()
    record = slot / "boinc_task_state.xml"
    record.write_text(record.read_text().replace("elapsed_time>0", "elapsed_time>3600", 1))
    client.start()

    report = project.report("t")
    assert report["exit_status"] == "0"
    assert 3600 <= float(report["final_elapsed_time"]) < 3660
    assert "It is tried again without Divvy's GPU limiter, from its checkpoint" in client.log


def test_a_client_that_is_killed_between_tries_goes_on_with_the_next(
    client, project, tries, tmp_path
):
    go = tmp_path / "go"
    script = f"{FAILS_IF_GATED}; until [ -e '{go}' ]; do sleep 0.05; done; {FINISH}"
    OPENCL.use(client).offer(project, noting(tries, script)).task("t", "t")
    client.start()
    until(lambda: len(lines(tries)) == 2)

    client.stop(signal.SIGKILL)
    client.start()
    until(lambda: len(lines(tries)) == 3)
    go.touch()
    assert project.report("t")["exit_status"] == "0"
    assert lines(tries) == ["t gate", "t", "t"]


def test_an_abort_an_exceeded_limit_and_a_missing_output_are_reported_at_once(
    client, project, tries
):
    script = f"[ $1 = output ] && {FINISH} && exit; head -c 99999 /dev/zero > big; sleep 600"
    OPENCL.use(client).offer(project, noting(tries, script), gpus=0.3)
    project.task("abort", "abort").task("output", "output", output="")
    project.task("disk", "disk", workunit="<rsc_disk_bound>50000</rsc_disk_bound>")
    client.start()
    until(lambda: len(lines(tries)) == 3)
    client.tell("abort_result", project, "abort")

    assert [project.report(name)["exit_status"] for name in ("abort", "disk")] == ["203", "196"]
    assert "output_out is absent" in project.report("output")["stderr_out"]
    assert len(lines(tries)) == 3


@pytest.mark.alone
def test_a_task_without_the_gate_is_held_by_the_suspend_cycle_and_shown_so(client, project):
    OPENCL.use(client).offer(project, f"{FAILS_IF_GATED}; exec '{OPENCL_LOAD}'").task("t")
    client.limit(40)
    client.start()
    pid = client.pid("t", "opencl-load")

    until(lambda: client.enforcement() == "suspend_cycle", 8)
    assert gate_variables(pid) == []
    expect(lambda: next_shares([client.slot("t") / "kernels"]), [about(0.41)])
    shown = client.gpus()[0]["slices"][0]
    assert (shown["measured_percent"], shown["tasks"][0]["without_gate"]) == (None, True)
    assert "runs without Divvy's GPU limiter" in client.divvycmd("gpus")
    assert client.reason("t").endswith("without Divvy's GPU limiter, as an earlier try failed")


@pytest.mark.alone
def test_a_task_that_has_lost_its_sub_device_is_held_to_the_same_share_in_time(client, project):
    script = f"[ $DIVVY_GATE_MECHANISM = sub_device ] && exit 9; exec '{OPENCL_LOAD}'"
    project.app(script, gpus=1).task("t")
    client.configure("<max_percent>25</max_percent>", "<no_priority_change/>")
    client.start()

    until(lambda: client.enforcement() == "time_gate")
    expect(lambda: next_shares([client.slot("t") / "kernels"]), [about(0.25)])
    assert client.gpus()[0]["slices"][0]["tasks"][0]["units"] == [0, 1, 2, 3]


@pytest.mark.alone
def test_tasks_with_and_without_the_gate_keep_to_one_share_together(client, project):
    script = f"[ $1 = any ] || {FAILS_IF_GATED}; exec '{OPENCL_LOAD}'"
    OPENCL.use(client).offer(project, script, gpus=0.5).task("gated", "any").task("bare", "bare")
    client.limit(50)
    client.start()
    until(lambda: client.enforcement() == "suspend_cycle")

    logs = [client.slot(name) / "kernels" for name in ("gated", "bare")]
    assert next_shares(logs)[0] < 0.55
    assert all(share > 0.15 for share in next_shares(*([log] for log in logs)))


def test_none_loads_nothing_into_any_task(client, project):
    project.app(OPENCL_LOAD, gpus=1).task("t")
    client.limit(40, mechanism="none")
    client.start()
    pid = client.pid("t")
    until((client.slot("t") / "kernels").exists)

    assert gate_variables(pid) == []
    assert "libdivvy" not in Path(f"/proc/{pid}/maps").read_text()
    assert client.enforcement() == "none"
    assert "so far" not in client.divvycmd("gpus")
    assert "without Divvy's GPU limiter sees a CPU" in client.log


def test_none_for_one_project_leaves_the_other_gated(client, new_project):
    rules = ""
    for name, more in {"free": "<enforce_with>none</enforce_with>", "held": ""}.items():
        project = OPENCL.use(client).offer(new_project(name)).task(name)
        rules += f"<project><url>{project.url}</url><percent>30</percent>{more}</project>"
    client.limit(100, rules)
    client.start().await_running(2)

    def shown():
        return {each["project_name"]: each["enforcement"] for each in client.gpus()[0]["slices"]}

    until(lambda: shown() == {"free": "none", "held": "time_gate"})
    assert client.reason("free").endswith("without any limit, as <enforce_with> is none")
    assert gate_variables(client.pid("free")) == []
    assert gate_variables(client.pid("held")) != []


def test_a_task_without_the_gate_is_told_its_card_as_under_stock(client, project):
    simulated_opencl("gg").use(client).offer(project, "sleep 600").tasks(2)
    client.limit(100, mechanism="none")
    client.start().await_running(2)

    for gpu in client.gpus():
        [task] = gpu["slices"][0]["tasks"]
        told = (client.slot(task["name"]) / "init_data.xml").read_text()
        assert f"<gpu_device_num>{gpu['device_num']}<" in told
        assert f"<gpu_opencl_dev_index>{gpu['device_num']}<" in told
