"""Several real clients in one window."""

import contextlib
import signal

import pytest

from backends import OPENCL
from client import FINISH, TEST_APP, Client
from stock import suit_stock
from waiting import until


@pytest.fixture
def rigs(client):
    """Two more clients, not yet started."""
    with contextlib.ExitStack() as stack:
        made = {}
        for name in ("rig9", "rig10"):
            rig = Client(client.dir.parent / name / "data", client.environment)
            OPENCL.use(rig)
            rig.configure()
            rig.prefer()
            made[name] = stack.enter_context(contextlib.closing(rig))
        yield made


def test_tasks_projects_and_history_span_the_computers(rigs, new_project, window):
    for name, rig in rigs.items():
        project = new_project(f"for_{name}", attached=False)
        project.app(TEST_APP).task("long", "work 600").app(FINISH, "quick").task(
            "done", app="quick"
        )
        suit_stock(project, in_every_reply="<host_expavg_credit>100</host_expavg_credit>")
        rig.attach(project)
        rig.start()
    window.remember(rigs).start().await_text("Tasks running: 2  ·  Credit a day: 200")
    assert [row["Computer"] for row in window.rows("Computers")] == ["rig9", "rig10"]

    window.page("Tasks")
    window.select("Tasks", Computer="rig9", Name="long")
    window.select("Tasks", Computer="rig10", Name="long", add=True)
    window.click("Suspend")
    until(lambda: all("suspended_via_gui" in rig.task("long") for rig in rigs.values()))
    window.page("Projects")
    window.row("Projects", Computer="rig10", Project="for_rig10")
    window.page("History")
    until(lambda: {row["Computer"] for row in window.rows("Finished tasks")} == set(rigs))

    window.click("rig10", kind="ListItem")
    until(lambda: [row["Project"] for row in window.rows("Finished tasks")] == ["for_rig10"])
    window.page("GPUs")
    window.drag("Use at most", 30)
    until(lambda: [rig.gpus()[0]["max_percent"] for rig in rigs.values()] == [100, 30])
    window.close()
    assert window.start().slider("Use at most") == 30


def test_a_frozen_computer_holds_up_no_other(rigs, window):
    for rig in rigs.values():
        rig.start()
    window.remember(rigs).start().await_text("Connected to 2 of 2")
    rigs["rig9"].process.send_signal(signal.SIGSTOP)
    try:
        window.click("Command")
        window.menu("Pause GPUs")
        window.find("Done on 1 of 2. Waiting for 1.")
        window.row("Results", Computer="rig10", Result="Done")
    finally:
        rigs["rig9"].process.send_signal(signal.SIGCONT)
    window.find("Done on 2 of 2.")
    window.click("Close")
    window.find("GPUs: off")

    rigs["rig9"].stop()
    window.row("Computers", Computer="rig9", State="No answer")
    window.menu("Activity", "Snooze for an hour")
    window.await_text("Not done on rig9: It does not answer")
    window.row("Computers", Computer="rig10", State="Paused")
    window.click("rig9", kind="ListItem")
    window.click("What now?")
    window.find("rig9 does not answer")
    assert window.matching("Start Divvy") == []


def test_computers_are_added_together_given_a_project_and_forgotten(
    client, rigs, new_project, window
):
    site = new_project("alpha", attached=False)
    site.files["get_project_config.php"] = b"<project_config><name>A</name></project_config>"
    site.files["lookup_account.php"] = (
        b"<account_out><authenticator>k</authenticator></account_out>"
    )
    rigs["rig9"].write("gui_rpc_auth.cfg", "one")
    addresses = [f"127.0.0.1:{rig.start().port}" for rig in rigs.values()]
    window.open(client.start()).keys("ctrl+o")
    window.fill("Address", ", ".join(addresses))
    window.fill("Password", "one")
    window.keys("Return")
    window.select("Computers", Computer=addresses[1], State="Locked")
    window.click("Address and password…")
    window.fill("Password", rigs["rig10"].password.strip())
    window.fill("Name to show", "Attic")
    window.keys("Return")
    window.await_text("Connected to 3 of 3")

    window.keys("ctrl+o")
    window.fill("Address", " ".join(addresses))
    window.fill("Password", "neither's")
    window.keys("Return")
    window.row("Computers", Computer="Attic", State="Idle")
    assert "neither" not in window.settings.read_text()

    window.keys("ctrl+n")
    window.fill("Web address", site.url)
    window.keys("Return")
    window.fill("E-mail address", "me@example.org")
    window.fill("Password", "secret")
    window.keys("Return")
    window.find("Done on 3 of 3.")
    assert all(site.url in each.status() for each in (client, *rigs.values()))
    assert site.hits["lookup_account.php"] == 1
    window.click("Close")

    window.select("Computers", Computer="Attic")
    window.click("Forget…")
    window.click("Forget", kind="QPushButton")
    window.await_text("Connected to 2 of 2")
    assert "Attic" not in window.settings.read_text()


def test_the_tray_names_the_computer_that_is_shown_even_after_a_kill(rigs, window):
    def snoozed(rig):
        return float(rig.rpc("<get_cc_status/>").findtext(".//task_mode_delay")) > 0

    with window.tray():
        window.remember({name: rig.start() for name, rig in rigs.items()}).start()
        window.click("rig9", kind="ListItem")
        until(lambda: f"shown=127.0.0.1:{rigs['rig9'].port}" in window.settings.read_text())
        window.kill()

        window.start().await_text("Connected to")
        window.ask("close")
        until(lambda: window.widgets() == [])
        window.open_tray_menu()
        window.find("rig9", kind="MenuItem", enabled=False)
        window.menu("Snooze for an hour")
        until(lambda: snoozed(rigs["rig9"]))
        assert not snoozed(rigs["rig10"])
        window.kill()
