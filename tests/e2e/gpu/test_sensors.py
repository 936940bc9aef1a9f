"""Reading sensors, and what is said when there are none."""

import csv
import json
import os
import socket
import time
from pathlib import Path

import pytest

from backends import CUDA, simulated_opencl
from client import BUILD, COPY, Connection
from drivers.thermal_card import ADDRESS, GIB, ThermalCard
from mounts import with_mounted
from processes import running_in
from renderers import running
from waiting import until

RECORDINGS = Path(__file__).parents[4] / "shared/data/gpu-sensors.tsv"
FIELDS = ["temperature_celsius", "power_watts", "fan_percent", "memory_used_bytes"]


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / f"{name}.next").write_text(f"{text}\n")
        (folder / f"{name}.next").replace(folder / name)


def readings(client):
    return [client.gpus()[0][field] for field in FIELDS]


@pytest.fixture
def sysfs(client, tmp_path):
    """The folder of the client's AMD card, and a function that starts the client with it."""
    card = tmp_path / "devices" / ADDRESS
    card.mkdir(parents=True)
    simulated_opencl("g", "1").use(client)
    client.pose = ""
    client.configure()
    return card, lambda: client.start(through=with_mounted(card.parent, "/sys/bus/pci/devices"))


def test_a_real_cards_files_reach_gpus_top_and_the_history(client, project, sysfs):
    if not RECORDINGS.exists():
        pytest.skip(f"{RECORDINGS.name} is absent")
    card, start = sysfs
    with RECORDINGS.open() as table:
        rows = csv.DictReader(table, delimiter="\t")
        write_files(card, {r["path"]: r["value"] for r in rows if r["card"] == "amd-rx580"})
    expected = pytest.approx([44, 41.045, 18.6, GIB / 2], rel=0.001)
    start()

    assert readings(client) == expected
    for command in ("gpus", "top"):
        assert "44 °C, 41 W, fan 19%, 0.5 GiB in use" in client.divvycmd(command)

    simulated_opencl().offer(project).task("t", "gap=100000")
    client.tell("project_update", project)
    until(lambda: "on average: 44 °C, 41 W" in client.divvycmd("history"))
    [history] = json.loads(client.divvycmd("history", "--json"))["gpus"]
    assert [history[field] for field in FIELDS] == expected


def test_a_target_without_its_sensor_is_a_notice_for_as_long_as_it_is_set(client, sysfs):
    card, start = sysfs
    client.configure("<max_temperature>70</max_temperature><max_watts>90</max_watts>")
    write_files(card, {"hwmon/hwmon0/power1_input": 50_000_000})
    start()

    [notice] = until(client.notices)
    assert "max_temperature" in notice
    assert "no temperature sensor" in notice
    assert readings(client) == [None, 50, None, None]
    assert "no temperature reading for the target of 70 °C" in client.divvycmd("gpus")
    client.divvycmd("set-gpu", "--max-temperature", "unset")
    until(lambda: not client.notices())


def test_a_target_on_a_device_with_no_sensors_at_all_is_a_notice(client, tmp_path):
    client.configure(
        "<max_fan_percent>40</max_fan_percent><max_cpu_temperature>70</max_cpu_temperature>"
    )
    client.start(through=with_mounted(tmp_path, "/sys/class"))

    until(lambda: len(client.notices()) == 2)
    assert sorted("no fan sensor" in notice for notice in client.notices()) == [False, True]
    assert readings(client) == [None] * 4


def test_a_sleeping_card_is_not_touched(client, sysfs):
    card, start = sysfs
    client.configure("<max_temperature>70</max_temperature>")
    write_files(card, {"power/runtime_status": "suspended", "hwmon/hwmon0/name": "amdgpu"})
    sensor = card / "hwmon/hwmon0/temp1_input"
    sensor.write_text("50000\n")
    os.utime(sensor, (0, 0))
    start()

    for _ in range(3):
        assert client.gpus()[0]["asleep"]
        time.sleep(0.7)
    assert (sensor.stat().st_atime, readings(client)) == (0, [None] * 4)
    write_files(card, {"power/runtime_status": "active"})
    until(lambda: readings(client)[0] == 50)
    assert not client.notices()


def test_a_hung_driver_holds_up_neither_the_client_nor_its_tasks(client, project):
    with ThermalCard(client) as card:
        client.configure("<max_temperature>90</max_temperature>")
        card.fixed["hangs"] = 1
        card.publish()
        project.app(COPY, gpus=1, gpu_type="NVIDIA").task("t")
        client.start()

        assert project.report("t")["exit_status"] == "0"
        assert readings(client) == [None] * 4
        del card.fixed["hangs"]
        until(lambda: readings(client) == [30, 30, 0, 0])


def test_nothing_is_sensed_while_there_is_no_work_and_nobody_looks(client):
    def helpers():
        children = Path(f"/proc/{client.process.pid}/task/{client.process.pid}/children")
        return [pid for pid in children.read_text().split() if is_sensing(pid)]

    def is_sensing(pid):
        return b"divvy-sensors" in Path(f"/proc/{pid}/cmdline").read_bytes()

    with ThermalCard(client) as card:
        card.fixed["celsius"] = 41
        client.configure()
        client.start()
        assert not helpers()
        assert readings(client)[0] == 41
        assert helpers()
        until(lambda: not helpers(), 20)


def test_a_hot_cpu_slows_its_tasks(client, project, tmp_path):
    sensor = {"hwmon/hwmon0/name": "k10temp", "hwmon/hwmon0/temp1_label": "Tctl"}
    write_files(tmp_path, sensor | {"hwmon/hwmon0/temp1_input": 110_000})
    client.configure("<max_cpu_temperature>70</max_cpu_temperature>")
    project.app("exec sleep 600").task("t")
    client.start(through=with_mounted(tmp_path, "/sys/class"))

    client.await_running(1)
    until(lambda: "runs for 5% of the time, as the CPUs are held to 70 °C" in client.reason("t"))
    status = Path(f"/proc/{client.pid('t', 'sleep')}/status")
    until(lambda: "stopped" in status.read_text())
    assert "CPU tasks pause for a part of the time" in client.log
    write_files(tmp_path, {"hwmon/hwmon0/temp1_input": 30_000})
    until(lambda: "held to" not in client.reason("t"))


def test_a_game_is_found_in_fdinfo_and_named_only_to_callers_with_the_password(
    client, project, sysfs, tmp_path
):
    """The service's helper is played by a copy that sees a made-up /proc, behind a socket."""
    _, start = sysfs
    proc = tmp_path / "proc"
    (proc / "1/fdinfo").mkdir(parents=True)
    (tmp_path / "spacegame").symlink_to("/bin/sleep")
    client.environment["DIVVY_GPU_USE_SOCKET"] = str(tmp_path / "socket")
    simulated_opencl().offer(project).task("t", "gap=100000")
    helper = [*with_mounted(proc, "/proc"), BUILD / "lib/divvy/divvy-gpu-use"]

    with (
        socket.socket(socket.AF_UNIX) as listener,
        running([tmp_path / "spacegame", "600"]) as game,
    ):
        listener.bind(str(tmp_path / "socket"))
        listener.listen()
        listener.settimeout(60)
        start()
        link, _ = listener.accept()

        def plays_on():
            busy = f"drm-engine-gfx:\t{int(0.9 * time.monotonic_ns())} ns"
            text = f"drm-driver:\tamdgpu\ndrm-client-id:\t7\ndrm-pdev:\t{ADDRESS}\n{busy}"
            write_files(proc, {f"{game.pid}/fdinfo/5": text})
            return client.gpus()[0]["shrunk_because"] == "another program needs the whole GPU"

        with link, running(helper, stdin=link, stdout=link):
            until(plays_on)
            assert "needs the whole GPU (spacegame)" in client.divvycmd("gpus")
            assert "needs the whole GPU (spacegame)" in client.reason("t")
            with Connection(client.port) as outsider:
                calls = ["get_gpus", "explain", "get_messages", "get_state", "get_notices_public"]
                replies = [outsider.call(f"<{call}/>") for call in [*calls, "subscribe"]]
                told = "".join(
                    text for reply in [*replies, outsider.receive()] for text in reply.itertext()
                )
            assert told.count("needs the whole GPU") >= 4
            assert "spacegame" not in told


def test_tasks_start_one_by_one_until_their_memory_is_known_and_then_only_if_they_fit(
    client, project
):
    with ThermalCard(client) as card:
        client.configure()
        CUDA.offer(project, card.app_that_takes(3, "gap=100000"), gpus=0.16)
        for number in range(6):
            project.task(f"t{number}")
        client.start()

        client.await_running(2)
        assert {task["code"] for task in client.explain()["tasks"]} == {"turn", "gpu_memory"}
        assert "it needs 3072 MiB of video memory" in client.reason("t5")

        with running(["sleep", "600"]) as game:
            card.hold_memory(game.pid, 4)
            client.await_running(1)
            assert "Video memory is short" in client.divvycmd("gpus")
            assert "Video memory is short on NVIDIA 0" in client.log
            until(lambda: readings(client)[3] == 7 * GIB)
        client.await_running(2)

        client.stop()
        client.start()
        client.await_running(2)
        assert len(running_in(client.dir, "cuda-load")) <= 2
    assert "exited" not in client.log
