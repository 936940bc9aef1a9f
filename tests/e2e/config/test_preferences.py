"""Computing preferences, with real desktop services and stand-ins for them."""

import glob
import os
import socket
import subprocess
import time

import pytest

from client import TEST_APP
from desktop_bus import logind, mutter
from mounts import with_mounted
from renderers import running, x_server
from waiting import until


@pytest.fixture
def desk(client):
    """A client that no real terminal disturbs."""
    if any(os.access(path, os.R_OK) for path in glob.glob("/dev/input/event*")):
        pytest.skip("the client would see this computer's own keyboard")
    client.configure(options="<ignore_tty>/dev/</ignore_tty>")
    return client


def await_reason(client, code, activity="task", seconds=60):
    def reason():
        return client.rpc("<get_cc_status/>").findtext(f".//{activity}_suspend_reason")

    until(lambda: reason() == str(code), seconds)


@pytest.mark.alone
def test_case_8_a_key_press_on_wayland_pauses_gpus_beside_a_dead_x_socket(desk, project, clock):
    desk.prefer(run_gpu_if_user_active=0, idle_time_to_run=3)
    project.app(TEST_APP, gpus=1).task("t", "work 600")
    pressed = clock.now() - 1000
    with (
        socket.create_server(("127.0.0.1", 0)) as dead,
        mutter(lambda: clock.now() - pressed) as bus,
    ):
        desk.environment["DISPLAY"] = f"127.0.0.1:{dead.getsockname()[1] - 6000}"
        desk.environment["DBUS_SESSION_BUS_ADDRESS"] = bus
        desk.start().await_running(1)
        with dead.accept()[0], desk.connect() as manager:
            manager.socket.settimeout(1)

            def is_paused():
                return manager.call("<get_cc_status/>").findtext(".//gpu_suspend_reason") == "2"

            pressed = clock.now()
            until(is_paused, 5)
            desk.await_running(0)
            clock.advance(pressed + 175 - clock.now())
            until(lambda: not is_paused(), 15)
            desk.await_running(1)
            assert 180 <= clock.now() - pressed <= 190


@pytest.mark.alone
def test_input_on_an_x_server_stops_computing_for_a_while(desk):
    desk.prefer(run_if_user_active=0, idle_time_to_run=0.05)
    with x_server() as display:
        desk.environment |= display
        desk.start()
        desk.await_log("Resuming computation")
        subprocess.run(["xdotool", "key", "a"], env=os.environ | display, check=True)
        await_reason(desk, 2)
        await_reason(desk, 0)


def test_loginds_hint_says_whether_the_computer_is_in_use_or_deserted(desk):
    def hint(is_idle, seconds_ago):
        since = int(1e6 * (time.time() - seconds_ago))
        return {"Type": ("s", "wayland"), "IdleHint": ("b", is_idle), "IdleSinceHint": ("t", since)}

    desk.prefer(run_if_user_active=0, idle_time_to_run=3, suspend_if_no_recent_input=60)
    session = hint(False, 9000)
    with logind(session) as bus:
        desk.environment["DBUS_SYSTEM_BUS_ADDRESS"] = bus
        await_reason(desk.start(), 2)
        session |= hint(True, 600)
        await_reason(desk, 0)
        session |= hint(True, 4000)
        await_reason(desk, 128)


def test_computing_stops_on_batteries(client, project, tmp_path):
    supplies = tmp_path / "supplies"
    for name, text in {
        "BAT0/type": "Battery",
        "BAT0/status": "Discharging",
        "AC/online": "1",
    }.items():
        (supplies / name).parent.mkdir(parents=True, exist_ok=True)
        (supplies / name).write_text(text + "\n")
    client.prefer(run_on_batteries=0)
    project.app("sleep 600").task("t")
    client.start(through=with_mounted(supplies, "/sys/class/power_supply")).await_running(1)

    (supplies / "AC/online").write_text("0\n")
    client.await_running(0)
    assert client.reason("t") == "the computer is on batteries"


def test_computing_and_the_network_keep_to_their_hours(client, project, clock):
    clock.set_ahead(86400 - time.time() % 86400 + 8 * 3600)
    client.prefer(start_hour=22, end_hour=9, net_start_hour=7, net_end_hour=10)
    project.app("sleep 600").task("t")
    client.start().await_running(1)

    clock.advance(3601)
    client.await_running(0)
    await_reason(client, 0, "network")
    clock.advance(13 * 3600)
    client.await_running(1)
    await_reason(client, 8, "network")


@pytest.mark.alone
def test_other_programs_load_stops_computing(client):
    client.prefer(suspend_cpu_usage=25 / os.cpu_count())
    with running(["sh", "-c", "while :; do :; done"]):
        await_reason(client.start(), 1024)
    client.prefer(suspend_cpu_usage=100)
    client.rpc("<read_global_prefs_override/>")
    await_reason(client, 0)


@pytest.mark.alone
def test_the_throttle_holds_a_cpu_task_still_for_part_of_the_time(client, project):
    client.prefer(cpu_usage_limit=30)
    project.app("sleep 600").task("t")
    process = client.start().pid("t", "sleep")

    def is_stopped():
        time.sleep(0.02)
        with open(f"/proc/{process}/stat") as stat:
            return stat.read().split()[2] == "T"

    assert sum(is_stopped() for _ in range(200)) / 200 == pytest.approx(0.7, abs=0.15)


def test_no_work_is_asked_for_when_projects_have_all_the_disk_that_they_may(client, project):
    client.prefer(disk_max_used_gb=1e-4)
    project.app("sleep 600").task("t", given=bytes(200_000))
    client.start().await_running(1)
    project.ask(client)

    assert float(project.ask(client).findtext("cpu_req_secs")) == 0
    assert "all the disk space that the preferences allow" in client.log
