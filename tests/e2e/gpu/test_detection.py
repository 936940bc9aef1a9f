"""Finding GPUs through the real ICD loader, on a test driver that misbehaves."""

import subprocess
from shutil import which

import pytest

from backends import simulated_cuda, simulated_opencl
from client import TEST_APP
from waiting import until


def start_with(client, cards):
    simulated_opencl(cards).use(client)
    return client.start().gpus()


def test_a_card_is_described_in_full_to_the_user_and_the_project(client, project):
    [gpu] = start_with(client, "g")

    assert (gpu["id"], gpu["type"], gpu["name"]) == ("0000:01:00.0", "ATI", "Test card <0> & co")
    assert (gpu["compute_units"], gpu["memory_bytes"], gpu["fp64"]) == (36, 12 << 30, True)
    told = until(lambda: project.requests)[0].find("coprocs/coproc_ati")
    assert (told.findtext("count"), told.findtext("name")) == ("1", gpu["name"])
    assert told.findtext("coproc_opencl/global_mem_size") == str(12 << 30)
    assert float(told.findtext("req_secs")) > 0


def test_cards_that_fail_crash_or_hang_the_probe_stay_usable(client, project):
    project.app(TEST_APP, gpus=1)
    for name in "abcd":
        project.task(name, "work 600")
    gpus = start_with(client, "mchg")

    assert [gpu["probe_failure"] for gpu in gpus] == [
        "its driver did not give its compute units, memory",
        "the OpenCL driver crashed",
        "the OpenCL driver stopped answering",
        None,
    ]
    assert [gpu["memory_bytes"] for gpu in gpus] == [None, None, None, 12 << 30]
    assert "compute units unknown, memory unknown" in client.divvycmd("gpus")
    until(lambda: [len(gpu["slices"][0]["tasks"]) for gpu in client.gpus()] == [1, 1, 1, 1])


def test_sub_devices_that_are_advertised_but_refused_leave_the_card_to_be_shared_in_time(client):
    client.configure("<max_percent>50</max_percent>")
    [gpu] = start_with(client, "s")

    assert gpu["sub_devices"] is False
    assert (len(gpu["boinc_units"]), gpu["slices"][0]["time_percent"]) == (36, 50)


def test_without_any_gpu_the_client_does_cpu_work(client, project):
    project.app(TEST_APP).task("t")

    assert start_with(client, "") == []
    assert project.report("t")["exit_status"] == "0"


@pytest.mark.alone
def test_the_rates_in_both_precisions_are_measured(client):
    [gpu] = start_with(client, "g")

    assert gpu["fp32_flops"] == pytest.approx(2.1e12, rel=0.1)
    assert gpu["fp64_flops"] == pytest.approx(gpu["fp32_flops"] / 16, rel=0.1)


@pytest.mark.alone
def test_the_rates_of_each_cuda_card_are_measured(client):
    simulated_cuda(2, with_opencl=True).use(client)
    ratios = [gpu["fp64_flops"] / gpu["fp32_flops"] for gpu in client.start().gpus()]

    assert ratios == pytest.approx([1 / 2] * 2, rel=0.1)


@pytest.mark.parametrize(
    ("brand", "has_display"), [("5", True), ("14", False)], ids=["GeForce", "H100"]
)
def test_a_display_that_is_only_connected_counts_but_for_data_centres(client, brand, has_display):
    simulated_cuda().use(client)
    client.environment["TEST_CONNECTED_BRAND"] = brand

    assert client.start().gpus()[0]["drives_display"] == has_display


def test_cuda_nvml_and_opencl_give_one_gpu_for_each_card_in_cudas_order(client, project):
    simulated_cuda(2, with_opencl=True).use(client)
    client.environment["TEST_DISPLAY"] = "0000:01:00.0"
    gpus = client.start().gpus()

    assert [(gpu["name"], gpu["id"][:2]) for gpu in gpus] == [
        ("Test CUDA card 0", "a0"),
        ("Test CUDA card 1", "a1"),
    ]
    for gpu in gpus:
        assert (gpu["cuda"], gpu["opencl"], gpu["compute_units"], gpu["memory_bytes"]) == (
            True,
            True,
            132,
            12 << 30,
        )
    assert [(gpu["drives_display"], gpu["reserve_compute_units"]) for gpu in gpus] == [
        (False, 0),
        (True, 1),
    ]
    told = until(lambda: project.requests)[0].find("coprocs/coproc_cuda")
    assert [
        told.findtext(name)
        for name in ("count", "have_cuda", "have_opencl", "cudaVersion", "drvVersion", "major")
    ] == ["2", "1", "1", "13000", "58099", "9"]


@pytest.mark.skipif(not which("ptxas"), reason="the CUDA toolkit is absent")
def test_nvidias_assembler_accepts_the_kernels_that_divvy_gives_the_driver(client, tmp_path):
    simulated_cuda().use(client)
    client.environment["TEST_PTX_COPY"] = str(tmp_path / "kernels.ptx")
    client.start()

    done = subprocess.run(
        ["ptxas", "-v", "-arch=sm_75", "kernels.ptx"], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("Compiling entry function") == 3
