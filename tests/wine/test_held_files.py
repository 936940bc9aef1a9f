"""Files that a virus scanner holds, and files that Windows' usual calls cannot name."""

import time

import pytest

from waiting import until
from wine import WINDOWS_APP, windows_path


@pytest.fixture
def slot(client, project):
    """Of a task that has written its output, and ends once there is a file "go"."""
    project.app(WINDOWS_APP, "app.exe").task("t", "await", "app.exe", output="<copy_file/>")
    slot = client.start().slot("t")
    until((slot / "waiting").exists)
    (slot / "out").write_text("answer")
    return slot


@pytest.mark.parametrize("manner", [[], ["alone"]], ids=["shared", "alone"])
def test_an_output_that_is_held_as_its_task_ends_is_sent(client, project, wine, slot, manner):
    with wine.holding("hold-file.exe", windows_path(slot / "out"), *manner):
        (slot / "go").touch()
        time.sleep(3)

    assert project.report("t")["exit_status"] == "0"
    assert project.uploads == {"t_out": b"answer"}
    assert "postponed" not in client.log


def test_a_state_file_that_is_held_for_a_moment_is_still_written(client, wine):
    client.start().stop()
    state = client.dir / "client_state.xml"
    client.start()
    before = state.stat().st_mtime_ns
    with wine.holding("hold-file.exe", windows_path(state)):
        client.rpc("<quit/>")
        time.sleep(2)

    assert client.process.wait(60) == 0
    assert state.stat().st_mtime_ns > before
    assert "cannot move" not in client.log


def test_a_slot_is_emptied_of_all_that_is_not_held(project, wine, slot):
    for name in ("a", "b held", "c", "dot."):
        (slot / name).touch()
    with wine.holding("hold-file.exe", windows_path(slot / "b held")):
        (slot / "go").touch()
        project.report("t")

    assert [file.name for file in slot.iterdir()] == ["b held"]


def test_an_earlier_file_that_stays_held_only_delays_its_download(client, project, wine):
    project.app(WINDOWS_APP, "app.exe").task("t", "work 1", "app.exe")
    stale = client.folder_of(project) / "t_in"
    stale.parent.mkdir(parents=True, exist_ok=True)
    stale.write_text("left by an earlier task")
    with wine.holding("hold-file.exe", windows_path(stale), "alone"):
        client.start()
        until(lambda: "download of t_in" in client.log)
    client.divvycmd("--file_transfer", project.url, "t_in", "retry")

    assert project.report("t")["exit_status"] == "0"
    assert project.uploads == {"t_out": b"answer to question"}


def test_settings_that_stay_held_are_left_as_they_were_and_with_no_draft(client, wine):
    client.configure("<max_percent>50</max_percent>")
    settings = client.start().dir / "cc_config.xml"
    before = settings.read_bytes()
    with wine.holding("hold-file.exe", windows_path(settings)), client.connect() as connection:
        reply = connection.call("<set_cc_config><cc_config></cc_config></set_cc_config>")

    assert "cannot move" in reply.findtext("error")
    assert list(client.dir.glob("cc_config*")) == [settings]
    assert settings.read_bytes() == before
