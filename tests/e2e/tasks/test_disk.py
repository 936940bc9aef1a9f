"""A disk that fills up or turns read-only. Only the client sees these mounts."""

import gzip
import subprocess
from pathlib import Path

import pytest

from client import COPY, FINISH, TEST_APP
from mounts import in_own_namespace
from waiting import stays, until

NEEDS_DISK = "32"
ON_SMALL_DISK = 'cp -a "$0" "$0.copy"; mount -t tmpfs -o size=40m none "$0"; cp -a "$0.copy/." "$0"'
FILL = 'cat /dev/zero 2> /dev/null > "$0/filler" || true'
FREE = 'rm "$0/filler"'
PROTECT = 'mount --bind -o ro "$0" "$0"'
UNPROTECT = 'umount --lazy "$0"'


class Disk:
    def __init__(self, client, fault):
        self.client = client
        self.spoiling, self.mending = (FILL, FREE) if fault == "full" else (PROTECT, UNPROTECT)
        self.fault = fault
        client.write("gui_rpc_auth.cfg", "secret")

    def start(self, is_spoilt=False):
        script = f"{ON_SMALL_DISK}; {self.spoiling}" if is_spoilt else ON_SMALL_DISK
        self.client.start(through=in_own_namespace(script, self.client.dir))

    def run(self, script):
        enter = ["nsenter", f"--target={self.client.process.pid}", "--user", "--mount"]
        command = [*enter, "--preserve-credentials", "sh", "-c", script, self.client.dir]
        subprocess.run(command, check=True)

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
    inside = Path(f"/proc/{client.process.pid}/root{client.slot('finished')}")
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
