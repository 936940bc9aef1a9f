"""The ways of enforcing a share besides sub-devices and the time gate, on the test drivers."""

import json
import signal
import subprocess
from pathlib import Path

import pytest

from backends import CUDA, OPENCL, POCL, simulated_cuda, simulated_opencl
from client import BUILD, OPENCL_LOAD
from kernel_log import next_shares, overlap, spans
from tolerance import about, expect
from waiting import until

UNGATED = f"env -u LD_PRELOAD -u OPENCL_LAYERS '{OPENCL_LOAD}'"


def slowness_and_share(client, task="t"):
    """How many times its 5 ms a kernel takes, and for what part of the time kernels run."""
    log = client.slot(task) / "kernels"
    [share] = next_shares([log], seconds=2)
    start, end = spans(log)[-1]
    return round((end - start) / 0.005, 2), share


@pytest.fixture
def mps_log(client, tmp_path):
    client.environment["TEST_MPS_LOG"] = str(tmp_path / "mps.log")
    return tmp_path / "mps.log"


@pytest.mark.alone
def test_rocm_gets_a_mask_that_is_shown_once_the_rate_has_proved_it(client, project):
    simulated_opencl("r").use(client).offer(project).task("t")
    client.limit(25, mechanism="cu_mask")
    client.start()

    expect(lambda: slowness_and_share(client), (4, about(1)))
    assert b"HSA_CU_MASK=0:27-35\0" in Path(f"/proc/{client.pid('t')}/environ").read_bytes()
    assert client.enforcement() == "cu_mask"


@pytest.mark.alone
def test_after_a_mask_has_failed_its_proof_later_tasks_get_time_alone(client, project):
    simulated_opencl("R").use(client).offer(project).task("first").task("second")
    client.limit(25, mechanism="cu_mask")
    client.start()

    client.await_log("did not keep task first to its part of the GPU, so AMD 0 is shared in time")
    client.divvycmd("--task", project.url, "first", "abort")
    assert b"HSA_CU_MASK" not in Path(f"/proc/{client.pid('second')}/environ").read_bytes()
    assert client.gpus()[0]["slices"][0]["time_percent"] == 25


@pytest.mark.alone
@pytest.mark.parametrize("arguments", ["route=runtime", "route=linked threads=2"])
def test_a_green_context_confines_every_thread_in_whole_granules(client, project, arguments):
    CUDA.use(client).offer(project).task("t", arguments)
    client.limit(25, mechanism="green_context")
    client.start()

    expect(lambda: slowness_and_share(client), (132 / 40, about(33 / 40)))
    assert client.enforcement() == "green_context"


@pytest.mark.alone
def test_mps_starts_by_name_and_ends_with_the_client(client, project, mps_log):
    CUDA.use(client).offer(project).task("t")
    client.limit(50, mechanism="mps")
    client.start()

    expect(lambda: slowness_and_share(client), (2, about(1)))
    assert client.enforcement() == "mps"
    folder = Path(mps_log.read_text().split()[1])
    client.stop(signal.SIGKILL)
    until(lambda: mps_log.read_text().endswith("quit\n") and not folder.exists())


@pytest.mark.alone
def test_a_hung_mps_client_is_terminated_through_the_daemon(client, project, mps_log):
    CUDA.use(client).offer(project).task("t", "once=-1")
    client.limit(50, "<hang_seconds>1</hang_seconds>", mechanism="mps")
    client.start()
    pid = client.pid("t")

    client.await_log("Task t was stopped")
    assert f"terminate_client 4242 {pid}\n" in mps_log.read_text()


@pytest.mark.alone
@pytest.mark.parametrize(
    ("mechanism", "gpu", "program", "arguments", "settings"),
    [
        pytest.param("cu_mask", simulated_opencl("R"), None, "", {}, id="ignored mask"),
        pytest.param("green_context", CUDA, None, "", {"TEST_GREEN_IS_HOLLOW": "1"}, id="hollow"),
        pytest.param("green_context", CUDA, None, "context=own", {}, id="own context"),
        pytest.param("green_context", CUDA, None, "stream=per_thread", {}, id="thread's stream"),
        pytest.param("mps", CUDA, None, "", {"PATH": "/usr/bin/none"}, id="no daemon"),
        pytest.param("mps", simulated_cuda(with_opencl=True), OPENCL_LOAD, "", {}, id="opencl app"),
    ],
)
@pytest.mark.usefixtures("mps_log")
def test_a_slice_that_does_not_hold_is_paid_for_in_time_and_not_claimed(
    client, project, mechanism, gpu, program, arguments, settings
):
    gpu.use(client).offer(project, program).task("t", arguments)
    client.environment |= settings
    client.limit(25, mechanism=mechanism)
    client.start()

    expect(lambda: slowness_and_share(client), (1, about(0.25)))
    assert client.enforcement() == "time_gate"


def test_a_mechanism_that_the_gpu_lacks_is_named_with_its_line(client):
    client.limit(25, mechanism="green_context")
    client.start()

    assert "cc_config.xml:4: AMD 0 cannot be shared by green_context, as it" in client.log


@pytest.mark.parametrize(("card", "is_lowered"), [("i", True), ("g", False)])
def test_queues_get_a_low_priority_on_intel_alone(client, project, card, is_lowered):
    simulated_opencl(card).use(client).offer(project).task("t")
    client.start()
    until(lambda: spans(client.slot("t") / "kernels"))

    assert (client.slot("t") / "driver.log").exists() == is_lowered


@pytest.mark.alone
def test_an_app_that_drops_the_gate_is_stopped_and_continued(client, project):
    OPENCL.use(client).offer(project, UNGATED).task("t")
    client.limit(40)
    client.start()
    log = client.slot("t") / "kernels"
    until(lambda: spans(log))
    shown = client.gpus()[0]["slices"][0]
    assert (shown["enforcement"], shown["measured_percent"]) == ("none", None)

    until(lambda: client.enforcement() == "suspend_cycle")
    expect(lambda: next_shares([log]), [about(0.42)])


@pytest.mark.alone
def test_projects_in_suspend_cycles_take_different_parts_of_each_second(client, new_project):
    rules = ""
    for name in "ab":
        project = POCL.offer(new_project(name)).task(name)
        rules += f"<project><url>{project.url}</url><percent>30</percent></project>"
    client.limit(100, rules, mechanism="suspend_cycle")
    client.start()
    logs = [client.slot(name) / "kernels" for name in "ab"]
    next_shares(logs)

    # A kernel that was under way when its process stopped lasts into the next period.
    whole = [[span for span in spans(log)[40:] if span[1] - span[0] < 0.3] for log in logs]
    assert overlap(*whole) < 0.1 * sum(end - start for start, end in whole[0])


def doctor(client, *words):
    command = [BUILD / "bin/divvycmd", "doctor", *words]
    return subprocess.run(
        command, env=client.environment, capture_output=True, text=True, cwd=client.dir
    )


@pytest.mark.alone
@pytest.mark.usefixtures("mps_log")
def test_doctor_measures_each_mechanism_and_catches_one_that_confines_nothing(client):
    CUDA.use(client)
    client.environment["TEST_GREEN_IS_HOLLOW"] = "1"
    done = doctor(client, "--json")

    assert done.returncode == 0
    trials = {trial["mechanism"]: trial for trial in json.loads(done.stdout)["gpus"][0]["trials"]}
    assert trials["cu_mask"]["outcome"] == "unavailable"
    assert trials["green_context"]["remark"] == "it had no effect, so time_gate was used instead"
    for mechanism in ("mps", "time_gate", "suspend_cycle"):
        assert trials[mechanism]["measured_percent"] == pytest.approx(50, abs=15)
        assert trials[mechanism]["tested_on_hardware"]
    assert not trials["cu_mask"]["tested_on_hardware"]
    [cost] = json.loads(done.stdout)["gpus"][0]["gate_costs"]
    assert (cost["api"], cost["cost_percent"]) == ("CUDA", pytest.approx(0, abs=15))
    assert 4e-6 < cost["kernel_seconds"] < 20e-6
    sandbox = json.loads(done.stdout)["gpus"][0]["sandbox"]
    assert sandbox == [{"api": "CUDA", "kernel_ran": True, "remark": None}]


@pytest.mark.alone
def test_doctor_measures_a_half_on_a_driver_that_computes_on_the_waiting_thread(client):
    OPENCL.use(client)
    client.environment |= {"TEST_PLATFORM": "Intel(R) OpenCL", "TEST_QUIRKS": "computes_in_wait"}
    [gpu] = json.loads(doctor(client, "--json").stdout)["gpus"]

    [trial] = [each for each in gpu["trials"] if each["mechanism"] == "time_gate"]
    assert (trial["outcome"], trial["measured_percent"]) == ("holds", about(50))
    assert gpu["gate_costs"][0]["cost_percent"] < 15


def test_doctor_fails_on_a_gpu_that_runs_nothing(client):
    OPENCL.use(client)
    Path(client.environment["TEST_GPU_STATE"] + ".broken").touch()
    done = doctor(client)

    assert done.returncode == 1
    assert "fails: the GPU did not run the test" in done.stdout
    assert "OpenCL apps cannot use this GPU in the sandbox" in done.stdout
    assert "untested on hardware" in done.stdout
    assert "limiter slows" not in done.stdout
