"""How many CPUs tasks get, and which."""

import os

import pytest

from client import TEST_APP
from mounts import with_mounted
from waiting import until

CPUS = sorted(os.sched_getaffinity(0))
needs_two_cpus = pytest.mark.skipif(len(CPUS) < 2, reason="there is only one CPU")


def use_found_cpus(client, partition=""):
    client.write(
        "cc_config.xml",
        f"<cc_config><options>{client.quick_start}</options>"
        f"<gpu_partition>{partition}</gpu_partition></cc_config>",
    )


def count_of_cpus(client):
    return int(client.rpc("<get_host_info/>").findtext("host_info/p_ncpus"))


@needs_two_cpus
def test_only_the_cpus_of_the_affinity_mask_count_unless_ncpus_is_set(client, project):
    use_found_cpus(client)
    project.app("sleep 600").tasks(10)
    client.start(through=["taskset", "--cpu-list", str(CPUS[0])]).await_running(1)
    assert count_of_cpus(client) == 1

    client.configure()
    client.divvycmd("--read_cc_config")
    assert len(client.await_running(8)) == 8


@pytest.mark.parametrize(
    ("name", "text", "count"),
    [("cpuset.cpus.effective", "0-3", 4), ("cpu.max", "200000 100000", 2)],
)
def test_a_container_on_32_cpus_runs_what_its_control_group_allows(
    client, project, tmp_path, name, text, count
):
    """The control group is made of plain files, as making a real one takes privileges."""
    group = tmp_path / "root/sys/fs/cgroup"
    files = {
        "proc/mounts": "none /sys/fs/cgroup cgroup2 rw 0 0",
        "proc/self/cgroup": "0::/",
        "sys/fs/cgroup/cgroup.controllers": "cpuset cpu",
        f"sys/fs/cgroup/{name}": text,
    }
    for cpu in range(32):
        files[f"sys/devices/system/cpu/cpu{cpu}/topology/core_cpus"] = f"{1 << cpu:08x}"
    for path, content in files.items():
        (tmp_path / "root" / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "root" / path).write_text(content + "\n")
    client.environment["HWLOC_FSROOT"] = str(tmp_path / "root")
    use_found_cpus(client)
    project.app("sleep 600").tasks(40)

    client.start(through=with_mounted(group, "/sys/fs/cgroup")).await_running(count)
    assert count_of_cpus(client) == count


@pytest.mark.alone
def test_a_wide_task_waits_until_all_of_its_cpus_are_free(client, project):
    client.prefer(max_ncpus_pct=50)
    project.app(TEST_APP).tasks(3, "work 4")
    client.start().await_running(3)
    project.app(TEST_APP, "wide", cpus=4).task("wide", "work 600", "wide")
    client.tell("project_update", project)

    until(
        lambda: client.task("wide").get("scheduler_wait_reason", "").startswith("it needs 4 CPUs")
    )
    assert until(lambda: "wide" in (names := client.executing()) and names) == {"wide"}


@pytest.mark.alone
def test_a_gpu_task_that_proves_to_need_a_cpu_displaces_a_cpu_task(client, project):
    client.prefer(max_ncpus_pct=25)
    project.app("sleep 600").tasks(2)
    project.app("while :; do :; done", "spinner", gpus=1).task("spinner", app="spinner")
    client.start().await_running(3)

    assert client.await_running(2) == ["app0", "spinner"]
    assert client.reason("app1") == "no CPU is free; one is kept for GPU tasks"


@needs_two_cpus
def test_pinning_applies_to_running_tasks_on_a_reread_and_is_undone(client, project):
    use_found_cpus(client)
    project.app(TEST_APP).tasks(2, "work 600")
    pids = [client.pid(name) for name in client.start().await_running(2)]

    def masks():
        threads = [os.listdir(f"/proc/{pid}/task") for pid in pids]
        return [set().union(*(os.sched_getaffinity(int(each)) for each in own)) for own in threads]

    use_found_cpus(client, "<pin_cpus/>")
    client.divvycmd("--read_cc_config")
    until(lambda: set.isdisjoint(*masks()))
    assert [set(task["cpus"]) for task in client.explain()["tasks"]] == masks()
    use_found_cpus(client)
    client.divvycmd("--read_cc_config")
    until(lambda: masks() == [set(CPUS)] * 2)
