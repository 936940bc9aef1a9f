"""The Windows client's own parts: processes, shared memory, files, sockets and senses."""

import os
import signal
from pathlib import Path

import pytest

from client import BUILD, Client, free_port
from processes import running_in
from project import Key
from waiting import stays, until
from wine import WINDOWS, WINDOWS_APP, windows_path


def steps(slot, name="steps"):
    return len((slot / name).read_text()) if (slot / name).exists() else 0


def await_steps(slot, name="steps"):
    before = steps(slot, name)
    until(lambda: steps(slot, name) > before)


@pytest.fixture
def working(client, project):
    """The slot of a task that has a grandchild, and works for minutes."""
    project.app(WINDOWS_APP, "app.exe").task("t", "fork work 3000", "app.exe")

    def start():
        slot = client.start().slot("t")
        until(lambda: steps(slot) and steps(slot, "child_steps"))
        return slot

    return start


@pytest.mark.parametrize("program", ["divvy-unit-tests", "windows-unit-tests"])
def test_the_unit_tests_pass(wine, program):
    print(wine.output(WINDOWS / f"tests/{program}.exe", "--gtest_brief=1"))


def test_a_task_is_fetched_run_suspended_resumed_and_reported(client, project):
    arguments = r"""fork folders work 30 --x="a  b" "c:\d \"e\"" 'f g' é"""
    project.app(WINDOWS_APP, "app.exe").task("t", arguments, "app.exe")
    client.prefer(leave_apps_in_memory=1)
    slot = client.start().slot("t")
    until(lambda: float(client.task("t").get("fraction_done", 0)) > 0)

    client.divvycmd("--task", project.url, "t", "suspend")
    until(lambda: stays(lambda: (steps(slot), steps(slot, "child_steps")), 0.7))
    client.divvycmd("--task", project.url, "t", "resume")
    await_steps(slot, "child_steps")

    report = project.report("t")
    assert report["exit_status"] == "0"
    assert project.uploads["t_out"] == b"answer to question"
    assert r"""[30] [--x=a  b] [c:\d "e"] ['f] [g'] [é]""" in report["stderr_out"]
    assert (client.folder_of(project) / "from_app").exists()
    assert (client.dir / "from_app").exists()
    assert "idle class: 1" in report["stderr_out"]
    assert "told <suspend/>" in report["stderr_out"]
    assert not running_in(slot)
    assert list(slot.iterdir()) == []
    # Wine shows the administrators' rights as the group's.
    assert not any(path.stat().st_mode & 0o007 for path in client.readable_with("secret-key"))

    request = project.requests[-1]
    assert request.findtext("platform_name") == "windows_x86_64"
    assert request.findtext("host_info/os_name") == "Microsoft Windows 10"
    assert {"sse2", "pni"} <= set(request.findtext("host_info/p_features").split())
    assert float(request.findtext("host_info/m_nbytes")) > 1e8


def test_apps_get_a_restricted_token_unless_it_is_lifted_and_no_more_is_claimed(
    client, new_project
):
    inside, outside = new_project("inside"), new_project("outside")
    for project in (inside, outside):
        project.app(WINDOWS_APP, "app.exe").task(project.name, "work 1", "app.exe")
    client.sandbox = f"<project><url>{outside.url}</url><sandbox>0</sandbox></project>"
    client.configure()
    client.start()

    assert "administrator: 0" in inside.report("inside")["stderr_out"]
    assert "administrator: 1" in outside.report("outside")["stderr_out"]
    assert inside.uploads["inside_out"] == b"answer to question"
    # Wine checks no access list, and the client's trial has to notice that.
    assert any("they can read every account key" in notice for notice in client.notices())
    assert not list(client.dir.glob("divvy_trial*"))


def test_a_crash_is_reported_with_its_status_and_a_forged_app_never_runs(client, project, tmp_path):
    project.app(WINDOWS_APP, "app.exe").task("crashes", "crash", "app.exe")
    forged = Key(tmp_path / "other.pem").sign(WINDOWS_APP.read_bytes())
    project.app(WINDOWS_APP, "forged.exe", signature=forged).task("forged", "", "forged.exe")
    project.app("", "script.exe").task("unrunnable", "", "script.exe")
    client.start()

    assert project.report("crashes")["exit_status"] == "-1073741819"
    assert "signature" in project.report("forged")["stderr_out"]
    assert project.report("unrunnable")["exit_status"] != "0"


def test_no_process_outlives_a_killed_client_and_the_task_goes_on(client, working):
    slot = working()
    client.stop(signal.SIGKILL)
    until(lambda: not running_in(slot), 10)
    assert "told <quit/>" in (slot / "stderr.txt").read_text()

    client.start()
    await_steps(slot)
    assert (slot / "stderr.txt").read_text().count("from step 0") == 1


def test_a_task_whose_keeper_is_killed_ends_whole_and_restarts(client, working):
    slot = working()
    # Linux sees a keeper in the folder in which it began.
    old = running_in(slot.parent)
    [keeper] = [pid for pid in old if "divvy-keeper" in Path(f"/proc/{pid}/comm").read_text()]
    os.kill(keeper, signal.SIGKILL)

    client.await_log("it was killed")
    until(lambda: not set(old) & set(running_in(slot.parent)), 10)
    await_steps(slot)


def test_taskkill_ends_the_client_cleanly(client, wine, working):
    slot = working()
    wine.output("taskkill", "/im", "divvy.exe")

    assert client.process.wait(30) == 0
    assert "told <quit/>" in (slot / "stderr.txt").read_text()


def test_a_task_is_pinned_and_stops_for_a_program_and_for_input(client, wine, working):
    client.configure("<pin_cpus>1</pin_cpus>")
    slot = working()
    mask = int((slot / "stderr.txt").read_text().split("CPU mask: ")[1].split()[0])
    assert mask.bit_count() <= 2
    assert until(lambda: float(client.task("t")["working_set_size_smoothed"])) > 1e5

    client.configure(options="<exclusive_app>SERVICES.EXE</exclusive_app>")
    client.rpc("<read_cc_config/>")
    assert "SERVICES.EXE" in until(lambda: client.reason("t") if stays(lambda: steps(slot)) else "")

    client.configure()
    client.prefer(run_if_user_active=0, idle_time_to_run=0.05)
    client.rpc("<read_cc_config/>")
    client.rpc("<read_global_prefs_override/>")
    await_steps(slot)
    wine.output(WINDOWS / "tests/press-key.exe")
    until(lambda: client.rpc("<get_cc_status/>").findtext(".//task_suspend_reason") == "2", 10)


def test_a_second_client_gets_neither_the_directory_nor_the_port(client, wine, tmp_path):
    client.start()
    assert "another BOINC client is running" in wine.run(*client.command()[1:]).stderr
    elsewhere = client.command("--dir", windows_path(tmp_path))[1:]
    assert "another program has it" in wine.run(*elsewhere).stderr


def test_a_server_that_refuses_is_known_at_once(client):
    client.start("--attach_project", f"http://127.0.0.1:{free_port()}/", "key")
    until(lambda: "connect" in client.log, 20)


def test_a_linux_divvycmd_controls_it(client, working):
    if not (BUILD / "bin/divvycmd").exists():
        pytest.skip("the Linux programs are not built")
    working()
    assert "name: t\n" in Client.divvycmd(client, "--get_tasks")
