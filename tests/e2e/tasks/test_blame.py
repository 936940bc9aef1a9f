"""Only a task's own fault fails it."""

import os
import shutil
import subprocess

import pytest

from client import COPY, FINISH
from waiting import until

WITHOUT_PRIVILEGE = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"]


def test_an_app_that_always_fails_is_held_until_it_works(client, new_project):
    broken, sound = new_project("broken"), new_project("sound")
    mended = client.scratch / "mended"
    broken.app(f"[ -e '{mended}' ] || {{ echo libfoo.so is absent >&2; exit 127; }}; {FINISH}")
    broken.tasks(40)
    sound.app(FINISH).tasks(10)
    client.start()

    [notice] = until(client.notices)
    assert "code 127" in notice
    assert "libfoo.so is absent" in notice
    until(lambda: len(sound.reports) == 10)
    until(lambda: "so one is tried at a time" in client.reason("app20"))
    failures = client.log.count("failed: process exited with code 127")
    assert 3 <= failures <= 14

    mended.touch()
    client.tell("project_update", broken)
    until(lambda: len(broken.reports) == 40)
    assert sum(report["exit_status"] != "0" for report in broken.reports) <= failures + 1
    assert client.notices() == []


def test_a_lack_of_processes_fails_no_task(client, project):
    """The limit on processes does not bind root, so the client runs as another user."""
    if os.geteuid() != 0:
        pytest.skip("only root can give the client a user of its own")
    user = 2**30 + client.port
    # The build may be in a folder that is closed to other users.
    client.install_in(client.scratch)
    for folder in client.dir.parents[:-2]:
        folder.chmod(folder.stat().st_mode | 0o011)
    subprocess.run(["chown", "-R", str(user), client.dir, client.scratch], check=True)
    as_user = ["setpriv", f"--reuid={user}", "--clear-groups", f"--regid={user}"]
    client.start(through=as_user)
    limit = [*as_user, "prlimit", f"--pid={client.process.pid}"]
    client.await_log("Scheduler request completed")
    subprocess.run([*limit, "--nproc=1:"], check=True)
    project.app(FINISH).tasks(20).ask(client)

    until(lambda: "Resource temporarily unavailable" in "".join(client.notices()))
    until(lambda: "the computer cannot start its app" in client.reason("app10"))
    subprocess.run([*limit, "--nproc=1000:"], check=True)
    until(lambda: len(project.reports) == 20)
    assert {report["exit_status"] for report in project.reports} == {"0"}


def test_slots_are_emptied_whatever_an_app_leaves_there(client, project):
    deep = "d" * 200
    project.app(
        f"""mkdir -p locked/in; mkfifo pipe locked/pipe; touch locked/in/file; ln -s .. up
        mkdir -p {"/".join([deep] * 30)}; {FINISH}; chmod 0 locked/in; chmod 500 locked ."""
    ).tasks(20)
    client.start(through=WITHOUT_PRIVILEGE if os.geteuid() == 0 else [])

    until(lambda: len(project.reports) == 20)
    assert {report["exit_status"] for report in project.reports} == {"0"}
    assert list(client.dir.glob("slots/*/*")) == []
    assert len(list(client.dir.glob("slots/*"))) <= 16


def test_files_that_are_deleted_before_a_task_starts_are_fetched_again(client, project):
    client.start().await_log("Scheduler request completed")
    client.rpc("<set_run_mode><never/></set_run_mode>")
    project.app(COPY).task("t", refs="<copy_file/>").ask(client)
    client.await_log("Finished download", 2)
    shutil.rmtree(client.folder_of(project))

    client.rpc("<set_run_mode><always/></set_run_mode>")
    assert (project.report("t")["exit_status"], project.uploads["t_out"]) == ("0", b"question")


def test_a_task_whose_files_cannot_have_their_names_fails_alone(client, project):
    project.app(FINISH).task("bad").task("good")
    project.change_offer(
        "bad_out</file_name><open_name>out<", "bad_out</file_name><open_name>in/out<"
    )
    client.start()

    assert project.report("bad")["exit_status"] == "-185"
    assert project.report("good")["exit_status"] == "0"
