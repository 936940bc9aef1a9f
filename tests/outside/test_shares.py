"""A cap holds on real drivers whatever the program does, and the share shown is the share used."""

import os
import time
from itertools import product

import pytest

from backends import INTEL, POCL, REAL_DRIVERS, RUSTICL
from busy_time import ONE_WORKER, busy_parts, on_one_thread
from client import BUILD
from jobs import CASES
from processes import running_in
from tolerance import expect
from waiting import until

pytestmark = pytest.mark.alone


def near(share):
    """On a busy computer, the waits for a CPU between a driver's threads grow with the share."""
    return pytest.approx(share, abs=0.03 + 0.04 * share)


@pytest.fixture
def client(client, driver):
    driver.use(client)
    client.environment |= ONE_WORKER
    return client


@pytest.fixture
def app(driver):
    """Gives the script that runs a load."""
    return lambda load: f"exec {on_one_thread(driver)} '{CASES}' {load}"


def working(client, task="t"):
    """The id of the task's process that computes, once it has been at work for a while."""
    until((client.slot(task) / "working").exists, 30)
    time.sleep(1)
    pids = running_in(client.slot(task), CASES.name)
    return max(pids, key=lambda pid: len(os.listdir(f"/proc/{pid}/task")))


def shown(client):
    return (client.gpus()[0]["slices"][0]["measured_percent"] or 0) / 100


ON_EVERY_DRIVER = [
    "steady",
    "beside_waiting_kernel",
    "batches_behind_user_events",
    "transfers",
    "transfers copy=1 kibibytes=512 batch=400",
]
ON_POCL = [
    "after_failed_user_event",
    "command_buffer",
    "polling",
    "in_forked_child",
    "launches_from_callbacks",
    "queue_for_each_batch",
]


@pytest.mark.parametrize(
    ("driver", "load"),
    [
        *product(REAL_DRIVERS, ON_EVERY_DRIVER),
        *product([POCL], ON_POCL),
        (RUSTICL, "launches_from_callbacks"),
        (RUSTICL, "after_failed_user_event"),
    ],
    ids=lambda value: getattr(value, "name", value),
    indirect=["driver"],
)
def test_a_cap_holds_and_is_shown_as_used(client, project, app, load):
    project.app(app(load), gpus=1).task("t")
    client.limit(25)
    client.start()

    [used] = expect(lambda: busy_parts(working(client), seconds=3), [near(0.25)])
    assert (client.enforcement(), shown(client)) == ("time_gate", near(used))


def test_the_probes_kernel_is_held_to_half(client, project, driver, app):
    # Intel's worker spins for a millisecond after its work, so its faster kernel is made longer.
    iterations = 500 if driver is INTEL else 20
    project.app(app(f"rate_kernel batch=1 iterations={iterations}"), gpus=1).task("t")
    client.limit(50)
    client.start()

    expect(lambda: busy_parts(working(client), seconds=3), [near(0.5)])


@pytest.mark.parametrize(
    ("driver", "waiting"),
    [*product(REAL_DRIVERS, ["only_waiting_kernel"]), (POCL, "only_cancelled_kernel")],
    ids=lambda value: getattr(value, "name", value),
    indirect=["driver"],
)
def test_a_kernel_that_waits_for_a_user_event_locks_nobody_out(client, new_project, app, waiting):
    rules = ""
    for name, load in (("idle", waiting), ("busy", "steady microseconds=20000")):
        project = new_project(name).app(app(load), gpus=1).task(name)
        rules += f"<project><url>{project.url}</url><percent>50</percent></project>"
    client.limit(100, rules)
    client.start()
    until((client.slot("idle") / "working").exists)

    expect(lambda: busy_parts(working(client, "busy"), seconds=3), [near(0.5)])


def test_a_kernel_that_grows_longer_does_not_run_on_unchecked(client, project, app):
    """All 60 long kernels at once would keep the device busy for more than a second."""
    load = "changing_lengths microseconds=20000 batch=60"
    project.app(app(load), gpus=1).task("t")
    client.limit(25)
    client.start()
    until((client.slot("t") / "working").exists)
    pid = client.pid("t", CASES.name)

    parts = [busy_parts(pid, seconds=0.5)[0] for _ in range(8)]
    assert 0.15 < max(parts) < 0.6, parts


@pytest.mark.parametrize("driver", [POCL], ids=["pocl"], indirect=True)
def test_a_limit_that_keeps_changing_forgives_no_debt(client, project, app):
    project.app(app("steady microseconds=150000 batch=1"), gpus=1).task("t")
    client.limit(10)
    client.start()
    pid = working(client)

    parts = []
    for second in range(16):
        client.limit(9 + second % 2)
        client.rpc("<read_cc_config/>")
        parts += busy_parts(pid, seconds=1)
    assert sum(parts) / len(parts) == near(0.095)


@pytest.mark.parametrize("driver", [POCL], ids=["pocl"], indirect=True)
def test_a_child_with_variables_of_its_own_is_limited(client, project):
    """BOINC's wrapper starts a job so if it has any <setenv>."""
    variables = " ".join(
        f"{name}=${name}" for name in ("OCL_ICD_VENDORS", "POCL_CACHE_DIR", *ONE_WORKER)
    )
    start = f"'{BUILD}/tests/start-child' execve \"exec '{CASES}' steady\" {variables}"
    project.app(start, gpus=1).task("t")
    client.limit(25)
    client.start()

    expect(lambda: busy_parts(working(client), seconds=3), [near(0.25)])
    assert client.enforcement() == "time_gate"
