"""Apps that know nothing of Divvy compute on their own units, as PoCL's threads show."""

import re
import subprocess

import pytest

from client import BUILD, FINISH, OPENCL_LOAD
from jobs import only_by
from processes import units_used
from waiting import until

pytestmark = pytest.mark.alone

PRIMES = BUILD / "lib/divvy/demo-primes"
ENDLESS = b"0 100000"


def load(route="listed"):
    return f"route={route}"


def test_without_divvy_the_same_measurement_finds_work_on_every_unit(environment, tmp_path):
    with subprocess.Popen([OPENCL_LOAD, *load().split()], cwd=tmp_path, env=environment) as alone:
        try:
            assert units_used(alone.pid) == [{0, 1, 2, 3}]
        finally:
            alone.kill()


@pytest.mark.parametrize(
    ("percent", "units"), [(25, {3}), (50, {2, 3}), (75, {1, 2, 3}), (100, {1, 2, 3})]
)
def test_the_slider_puts_the_work_on_exactly_the_last_units(client, project, percent, units):
    project.app(PRIMES, gpus=1).task("t", given=ENDLESS)
    client.configure(f"<max_percent>{percent}</max_percent>")
    client.start()

    assert units_used(client.pid("t"), cpu_seconds=2) == [units]
    [shown] = client.gpus()[0]["slices"]
    assert (set(shown["units"]), shown["enforcement"]) == (units, "sub_device")


def test_three_projects_at_a_quarter_run_at_once_on_a_unit_each(client, new_project):
    rules = ""
    for name in "abc":
        project = new_project(name).app(PRIMES, gpus=1).task(name, given=ENDLESS)
        rules += f"<project><url>{project.url}</url><percent>25</percent></project>"
    client.configure(rules)
    client.start()

    assert units_used(*map(client.pid, "abc")) == [{1}, {2}, {3}]
    assert client.gpus()[0]["unit_holders"] == [["desktop"], ["a"], ["b"], ["c"]]


@pytest.mark.parametrize(
    "route",
    [
        "default",
        "cpu",
        "context_of_gpus",
        "context_of_all",
        "context",
        "queue",
        "program",
        "parent",
    ],
)
def test_no_way_to_obtain_a_device_leads_out_of_the_slice(client, project, route):
    project.app(OPENCL_LOAD, gpus=1).task("t", load(route))
    client.configure("<max_percent>50</max_percent>")
    client.start()

    assert units_used(client.pid("t"), cpu_seconds=0.5) == [{2, 3}]


def test_an_app_that_partitions_its_device_gets_a_part_of_its_slice(client, project):
    project.app(OPENCL_LOAD, gpus=1).task("t", load("own_sub_device"))
    client.configure("<max_percent>50</max_percent>")
    client.start()

    assert units_used(client.pid("t"), cpu_seconds=0.5) == [{2}]


@pytest.mark.parametrize(("percent", "units"), [(25, {3}), (50, {2, 3}), (75, {1, 2, 3})])
def test_clpeak_under_a_shell_script_is_confined(client, project, percent, units):
    project.app("clpeak --compute-sp", gpus=1).task("t")
    client.configure(f"<max_percent>{percent}</max_percent>")
    client.start()

    assert units_used(client.pid("t", "clpeak"), cpu_seconds=5) == [units]


def test_clpeak_sees_its_slice_as_the_device_and_finishes(client, project):
    project.app(f"clpeak --kernel-latency > out && {FINISH}", gpus=1)
    project.task("t", refs="<copy_file/>", output="")
    client.configure("<max_percent>50</max_percent>")
    client.start()

    assert project.report("t", 120)["exit_status"] == "0"
    assert re.search(
        "Compute units +: 2\n.*Kernel launch latency", project.uploads["t_out"].decode(), re.S
    )


def test_set_gpu_moves_a_running_task_at_its_checkpoint(client, project):
    project.app(PRIMES, gpus=1).task("t", given=ENDLESS)
    client.start()
    first = client.pid("t")
    assert units_used(first) == [{1, 2, 3}]

    client.divvycmd("set-gpu", "--max", "25")
    until(lambda: client.pid("t") != first)
    assert units_used(client.pid("t")) == [{3}]
    beginnings = (client.slot("t") / "stderr.txt").read_text().split("Beginning with ")[1:]
    assert [text.startswith("0 ") for text in beginnings] == [True, False]


@pytest.mark.parametrize("kept", ["OPENCL_LAYERS", "LD_PRELOAD"])
@pytest.mark.parametrize("route", ["listed", "dlopen"])
def test_either_way_into_the_app_is_enough(client, project, kept, route):
    project.app(f"{only_by(kept)} '{OPENCL_LOAD}' {load(route)}", gpus=1).task("t")
    client.configure("<max_percent>25</max_percent>")
    client.start()

    assert units_used(client.pid("t", "opencl-load"), cpu_seconds=0.5) == [{3}]
    shown = client.gpus()[0]["slices"][0]
    assert (shown["enforcement"], shown["tasks"][0]["longest_kernel_seconds"] > 0) == (
        "sub_device",
        True,
    )
