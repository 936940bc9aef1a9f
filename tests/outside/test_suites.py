"""piglit's and PyOpenCL's tests, as tasks, pass whatever they pass alone.

A task that fails is tried again with a weaker mechanism, and at last without the gate. So each try
is noted, and a second one counts as a fault unless the driver is known to cause it.
"""

import pytest

from backends import INTEL, OUTSIDE, POCL, REAL_DRIVERS, RUSTICL
from client import FINISH
from jobs import OBSERVER, run_alone
from waiting import until

PIGLIT = OUTSIDE / "piglit"
PYOPENCL = (
    f"PYTHONPATH='{OUTSIDE}/python' /usr/bin/python3 -B -m pytest -p no:cacheprovider -q -rp"
    f" --tb=line -c /dev/null --rootdir='{OUTSIDE}/pyopencl'"
    f" '{OUTSIDE}/pyopencl/test_wrapper.py' '{OUTSIDE}/pyopencl/test_enqueue_copy.py'"
)
MECHANISM = '$([ "$DIVVY_GATE_LIBRARY" ] && echo "${DIVVY_GATE_MECHANISM:-time_gate}" || echo none)'


def name_of(driver):
    return driver.name


def run_as_tasks(client, new_project, driver, folder, command, names):
    """Runs `command`, which gets a name as $1, for each name, by default and under a limit."""
    driver.use(client)
    projects = {setting: new_project(setting) for setting in ("defaults", "limit")}
    client.start()
    for setting, project in projects.items():
        tries = folder / setting
        tries.mkdir()
        if setting == "limit":
            client.limit(50)
            client.rpc("<read_cc_config/>")
        note = f"echo {MECHANISM} >>'{tries}'/$1"
        until(lambda project=project: project.requests)
        project.app(f"{note}; {command} && {FINISH}", gpus=1)
        for name in names:
            project.task(name, name)
        client.tell("project_update", project)

        reports = {name: project.report(name, 300) for name in names}
        assert {n: r["stderr_out"] for n, r in reports.items() if r["exit_status"] != "0"} == {}
        # PoCL 3.1 aborts on any image of a sub-device.
        allowed = [["time_gate"], ["sub_device"]]
        if driver is POCL:
            allowed.append(["sub_device", "time_gate"])
        ways = {name: (tries / name).read_text().split() for name in names}
        assert {name: way for name, way in ways.items() if way not in allowed} == {}


@pytest.mark.parametrize("gpu", REAL_DRIVERS, ids=name_of)
def test_piglit(client, new_project, environment, tmp_path, gpu):
    def command(name):
        return (
            f"LD_LIBRARY_PATH=$LD_LIBRARY_PATH:'{PIGLIT}/lib' '{PIGLIT}'/bin/{name} >said 2>&1"
            """ && grep -q '^PIGLIT: {"result": "pass"' said || ! tail said >&2"""
        )

    def passes_alone(name):
        folder = tmp_path / "alone" / name
        return run_alone(command(name), folder, environment | gpu.environment, 120).status == 0

    names = [each.name for each in sorted((PIGLIT / "bin").iterdir()) if passes_alone(each.name)]
    print(len(names), "pass alone")
    assert len(names) >= 35

    run_as_tasks(client, new_project, gpu, tmp_path, command("$1"), names)


# On clover these tests abort without the gate.
@pytest.mark.parametrize("gpu", [POCL, RUSTICL, INTEL], ids=name_of)
def test_pyopencl(client, new_project, environment, tmp_path, gpu):
    # Some tests are left out on a GPU, which is what a task's CPU device poses as.
    posing = {"OPENCL_LAYERS": str(OBSERVER), "OBSERVER_GPUS": "1"}
    passed = "sed -n 's/^PASSED .*::test_//p'"
    alone = run_alone(
        f"{PYOPENCL} | {passed}", tmp_path / "alone", environment | gpu.environment | posing, 300
    )
    print(len(alone.output.splitlines()), "pass alone")
    assert len(alone.output.splitlines()) >= 35

    missing = f"grep -Fxv -f passed '{tmp_path}/alone/output' >&2"
    command = f"{PYOPENCL} | {passed} >passed; ! {missing}"
    run_as_tasks(client, new_project, gpu, tmp_path, command, ["suite"])
