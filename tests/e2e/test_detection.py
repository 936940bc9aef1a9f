"""Finding GPUs through the real ICD loader, on a test driver that misbehaves."""

from client import BUILD, TEST_APP
from waiting import until


def start_with(client, gpus):
    client.environment |= {
        "OCL_ICD_VENDORS": str(BUILD / "tests/libtest_driver.so"),
        "TEST_GPUS": gpus,
    }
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
