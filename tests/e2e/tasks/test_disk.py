"""A disk that fills up or turns read-only. Only the client sees these mounts."""

import gzip
import os
import subprocess
import threading
from pathlib import Path

import pytest

from client import COPY, FINISH, TEST_APP, folder_name
from mounts import in_own_namespace
from waiting import stays, until

NEEDS_DISK = "32"
ON_SMALL_DISK = 'cp -a "$0" "$0.copy"; mount -t tmpfs -o size=40m none "$0"; cp -a "$0.copy/." "$0"'
FILL = 'cat /dev/zero 2> /dev/null > "$0/filler" || true'
FREE = 'rm "$0/filler"'
PROTECT = 'mount --bind -o ro "$0" "$0"'
UNPROTECT = 'umount --lazy "$0"'


class Disk:
    def __init__(self, client, fault="full"):
        self.client = client
        self.spoiling, self.mending = (FILL, FREE) if fault == "full" else (PROTECT, UNPROTECT)
        self.fault = fault
        client.write("gui_rpc_auth.cfg", "secret")

    def start(self, is_spoilt=False):
        script = f"{ON_SMALL_DISK}; {self.spoiling}" if is_spoilt else ON_SMALL_DISK
        self.client.start("--no_priority_change", through=in_own_namespace(script, self.client.dir))

    def run(self, script):
        enter = ["nsenter", f"--target={self.client.process.pid}", "--user", "--mount"]
        command = [*enter, "--preserve-credentials", "sh", "-c", script, self.client.dir]
        subprocess.run(command, check=True)

    def inside(self, path):
        return Path(f"/proc/{self.client.process.pid}/root{path}")

    def free(self):
        disk = os.statvfs(self.inside(self.client.dir))
        return disk.f_bavail * disk.f_frsize / 2**20

    def await_pause(self):
        notice = (
            f"Work is paused until Divvy can write to its data directory: the disk is {self.fault}"
        )
        until(lambda: self.client.notices() == [notice])
        assert self.client.rpc("<get_cc_status/>").findtext(".//task_suspend_reason") == NEEDS_DISK

    def mend(self):
        self.run(self.mending)
        until(lambda: self.client.notices() == [])


@pytest.fixture(params=["full", "read-only"])
def disk(request, client):
    return Disk(client, request.param)


def test_work_pauses_and_goes_on_by_itself_with_nothing_lost(client, project, disk, tmp_path):
    wait = f"until [ -e '{tmp_path}/go' ]; do sleep 0.05; done"
    project.app(TEST_APP, "steady").task("steady", "work 4", "steady")
    project.app(f"{wait}; [ -e '{tmp_path}/mended' ] && {COPY}; [ -e out ]", "failing")
    project.task("failing", app="failing", refs="<copy_file/>")
    project.app(f"echo run >> '{tmp_path}/runs'; {COPY}; {wait}", "finished")
    project.task("finished", app="finished", refs="<copy_file/>")
    project.change_offer("<name>finished_out</name>", "<name>finished_out</name><gzip_when_done/>")
    disk.start()
    client.await_running(3)
    inside = disk.inside(client.slot("finished"))
    until(lambda: (inside / "boinc_finish_called").exists())

    disk.run(disk.spoiling)
    (tmp_path / "go").touch()
    disk.await_pause()
    assert client.reason("steady") == f"the disk is {disk.fault}"
    with client.connect() as connection:
        update = f"<project_update><project_url>{project.url}</project_url></project_update>"
        assert connection.call(update).findtext("error").startswith("cannot write")
    assert stays(lambda: len(project.requests))
    assert project.reports == []

    (tmp_path / "mended").touch()
    disk.mend()
    for name in ("steady", "failing", "finished"):
        assert project.report(name)["exit_status"] == "0"
    assert gzip.decompress(project.uploads["finished_out"]) == b"question"
    assert (tmp_path / "runs").read_text() == "run\n"


def test_a_client_that_starts_on_such_a_disk_waits_for_it(client, project, disk):
    client.start().await_log("Scheduler request completed")
    client.stop()
    (client.dir / "lockfile").unlink()
    project.app(FINISH).task("t")
    disk.start(is_spoilt=True)
    disk.await_pause()

    disk.mend()
    project.ask(client)
    assert project.report("t")["exit_status"] == "0"
    disk.run('test -e "$0/lockfile"')


def test_a_state_file_that_cannot_be_written_pauses_work_too(client, project, clock):
    project.app(TEST_APP).task("t", "work 600")
    client.start().await_running(1)
    obstacle = client.dir / "client_state_prev.xml"
    obstacle.unlink()
    obstacle.mkdir()

    clock.let_pass(60)
    until(client.notices)
    client.await_running(0)
    assert "Is a directory" in client.notices()[0]
    obstacle.rmdir()
    assert client.await_running(1) == ["t"]


def test_a_task_that_fills_the_disk_costs_only_itself(client, new_project):
    """The other app takes no notice when its write fails, and so leaves a wrong output."""
    wild, careless = new_project("wild"), new_project("careless")
    full = client.scratch / "full"
    wild.app(f"sleep 1.5; cat /dev/zero > junk; touch '{full}'; sleep 600")
    wild.task("bounded", workunit="<rsc_disk_bound>1e6</rsc_disk_bound>")
    careless.app(
        f"""until [ -e '{full}' ]; do sleep 0.01; done
        cat in >> out; trap '' TERM; sleep 2; {FINISH}"""
    ).task("t", refs="<copy_file/>")
    client.prefer(disk_min_free_gb=0)
    disk = Disk(client)
    disk.start()

    assert wild.report("bounded")["exit_status"] == "196"
    assert careless.report("t")["exit_status"] == "0"
    assert careless.uploads["t_out"] == b"question"
    assert disk.free() > 35
    assert client.notices() == []


def test_a_write_that_fails_once_leaves_no_notice_behind(client, project):
    """A folder has the name of each file's draft, and goes with the first attempt."""
    names = [f"statistics_{folder_name(project.url)}.xml", "divvy_learned.xml"]
    for name in names:
        (client.dir / f"{name}.new").mkdir()
    project.app(FINISH).task("t")
    client.start()
    project.report("t")
    project.ask(client)

    assert all(f"{name}.new" in client.log for name in names)
    until(lambda: all((client.dir / name).exists() for name in names))
    assert client.notices() == []


def test_a_notice_of_a_failed_write_stands_until_that_file_is_saved(client, project):
    job_log = client.dir / f"job_log_{folder_name(project.url)}.txt"
    job_log.mkdir()
    project.app(FINISH).task("first")
    client.start()
    project.report("first")
    [notice] = client.notices()
    assert notice.startswith(f"{job_log.name} is not saved: ")

    job_log.rmdir()
    project.task("second")
    project.ask(client)
    project.report("second")
    assert client.notices() == []


def test_a_task_without_a_bound_that_fills_the_disk_gives_it_back_and_waits(client, project):
    project.app("cat /dev/zero > junk", "wild").task("wild", app="wild")
    project.app(TEST_APP).task("steady", "work 1")
    disk = Disk(client)
    disk.start()

    assert project.report("steady")["exit_status"] == "0"
    assert "MiB of free disk space" in client.reason("wild")
    assert disk.free() > 35


@pytest.mark.parametrize("states_size", [True, False])
def test_a_download_never_takes_the_reserve_and_holds_only_its_task(
    client, project, clock, states_size
):
    large = bytes(16 << 20)
    project.app(FINISH).task("large", given=large).task("small")
    if not states_size:
        project.change_offer(f"<nbytes>{len(large)}</nbytes>", "")
    client.write("filler", "x" * (15 << 20))
    client.prefer(disk_min_free_gb=17 / 1024)
    disk = Disk(client)
    disk.start()
    least, is_done = [], threading.Event()

    def watch():
        while not is_done.wait(0.001):
            least.append(disk.free())

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        assert project.report("small")["exit_status"] == "0"
        until(lambda: "MiB of free disk space" in client.reason("large"))
    finally:
        is_done.set()
        watcher.join()
    assert min(least) >= 17
    assert not disk.inside(client.folder_of(project) / "large_in").exists()
    assert client.notices() == [
        "Downloads from alpha wait for disk space. Tasks that have their files go on. "
        "Free some space, or lower the space that your preferences keep free."
    ]

    disk.run(FREE)
    clock.let_pass(10)
    assert project.report("large")["exit_status"] == "0"
    assert client.notices() == []


def test_results_are_sent_and_reported_while_the_disk_is_full(client, project, clock):
    project.app(f"head -c 900000 /dev/zero > out; {FINISH}").tasks(25, refs="<copy_file/>")
    project.faults["upload"] = [503] * 25
    disk = Disk(client)
    disk.start()
    client.await_log("Temporarily failed upload", 25)
    disk.run(FILL)
    clock.let_pass(10)
    disk.await_pause()

    client.rpc("<network_available/>")
    assert {project.report(f"app{number}")["exit_status"] for number in range(25)} == {"0"}
    until(lambda: client.notices() == [])


@pytest.mark.parametrize(
    "filling",
    ['cat /dev/zero > "$(dirname "$0")/junk"', "exec 3> junk; rm junk; cat /dev/zero >&3"],
    ids=["in its project's folder", "with a deleted file"],
)
def test_a_task_that_fills_the_disk_beside_its_slot_fails_too(client, project, filling):
    project.app(f"{filling}; sleep 600", "wild").app(TEST_APP).task("steady", "work 1")
    project.task("wild", app="wild", workunit="<rsc_disk_bound>1e6</rsc_disk_bound>")
    disk = Disk(client)
    disk.start()

    assert project.report("wild")["exit_status"] == "196"
    assert project.report("steady")["exit_status"] == "0"
    assert disk.free() > 35
