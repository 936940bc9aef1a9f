"""Many tasks, and tasks of many processes."""

import re
import resource
import subprocess
from contextlib import ExitStack
from pathlib import Path

import pytest

from client import FINISH, SCRATCH
from processes import running_in
from waiting import until


def start_waiting_tasks(client, project, count, limits):
    """Each notes its own limit on descriptors, and waits for the lock."""
    wait = f"flock -s {SCRATCH}/lock true"
    project.app(f"ulimit -n >> {SCRATCH}/limits; {wait}; {FINISH}", cpus=0.01).tasks(count)
    client.start(through=["prlimit", f"--nofile={limits}"])
    file = client.scratch / "limits"
    return lambda: file.read_text().split() if file.exists() else []


@pytest.fixture
def lock(client):
    with (client.scratch / "lock").open("w") as file:
        subprocess.run(["flock", "0"], stdin=file, check=True)
        yield file


@pytest.mark.skipif(resource.getrlimit(resource.RLIMIT_NOFILE)[1] < 1024, reason="a low hard limit")
def test_the_client_raises_its_limit_on_descriptors_and_apps_keep_the_first(client, project, lock):
    limits = start_waiting_tasks(client, project, 40, "64:1024")
    until(lambda: len(limits()) == 40)
    assert set(limits()) == {"64"}


@pytest.mark.parallel_transfers
@pytest.mark.prompt_projects
def test_tasks_wait_while_descriptors_are_short(client, project, lock, clock):
    limits = start_waiting_tasks(client, project, 30, "110:110")
    client.await_log("limit on open files")
    assert 0 < len(until(limits)) < 30
    lock.close()

    until(lambda: clock.let_pass(60) or len(project.reports) == 30)
    assert {report["exit_status"] for report in project.reports} == {"0"}


def test_memory_that_forked_workers_share_counts_once(client, project, clock):
    workers = f"""
import os, time
shared = b"x" * (100 << 20)
for _ in range(20):
    if os.fork() == 0:
        time.sleep(600)
open("{SCRATCH}/forked", "w")
time.sleep(600)"""
    project.app(f"exec /usr/bin/python3 -c '{workers}'").task("t")
    client.start()
    until((client.scratch / "forked").exists)

    def memory():
        clock.let_pass(11)
        return float(client.task("t").get("working_set_size_smoothed", 0)) / 2**20

    until(lambda: memory() > 90)
    assert max(memory(), memory()) < 160


@pytest.mark.skipif(not Path("/proc/thread-self/children").exists(), reason="no lists of children")
def test_a_keeper_reads_only_its_own_processes_to_stop_them(client, project):
    def reads():
        return int(re.search(r"syscr: (\d+)", Path(f"/proc/{keeper}/io").read_text())[1])

    def is_stopped(pid):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("T")

    project.app("(setsid sleep 600 &); sleep 600").task("t")
    client.prefer(leave_apps_in_memory=1)
    client.start()
    slot = client.slot("t")
    until(lambda: len(running_in(slot, "sleep")) == 2)
    [keeper] = running_in(slot, "divvy-keeper")
    with ExitStack() as stack:
        for _ in range(100):
            stack.callback(stack.enter_context(subprocess.Popen(["sleep", "600"])).kill)
        before = reads()
        client.tell("suspend_result", project, "t")
        until(lambda: all(map(is_stopped, running_in(slot, "sleep"))))
        assert reads() - before < 100


def test_an_app_that_truncates_its_shared_memory_harms_nobody(client, project):
    project.app(f": > boinc_mmap_file; sleep 2; {FINISH}").task("t")
    project.app(": > boinc_mmap_file; sleep 600", "sleeper").task("u", app="sleeper")
    client.start()
    assert project.report("t")["exit_status"] == "0"

    # The keeper then writes to that memory too.
    client.process.kill()
    until(lambda: not running_in(client.dir), 10)
