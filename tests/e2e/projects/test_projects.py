"""Work from a project: signatures, bad files, reports and aborts."""

import pytest

from client import COPY, FINISH
from project import Key, Project
from waiting import until


def test_attaching_leads_to_work_and_keeps_the_key_private(client, key):
    project = Project("alpha", key).app(FINISH).task("t")
    try:
        client.start("--attach_project", project.url, "secret-key")
        assert project.report("t")["exit_status"] == "0"
    finally:
        project.close()

    first, second = project.requests[:2]
    assert first.findtext("authenticator") == "secret-key"
    assert first.findtext("client_brand").startswith("Divvy ")
    assert second.findtext("hostid") == "7"
    assert "secret-key" not in client.log
    assert client.readable_with("secret-key") == []


def test_a_reported_tasks_files_are_deleted(client, project):
    project.app(COPY).task("t", refs="<copy_file/>")
    client.start()
    project.report("t")

    until(lambda: [path.name for path in client.folder_of(project).iterdir()] == ["app"])


@pytest.mark.parametrize("signed", ["by another key", "not at all"])
def test_no_app_runs_without_the_projects_signature(client, project, tmp_path, signed):
    script = f"touch '{tmp_path}/ran'"
    forger = Key(tmp_path / "other.pem")
    signature = "" if signed == "not at all" else forger.sign(f"#!/bin/sh\n{script}\n".encode())
    project.app(script, signature=signature).task("t")
    client.start()

    report = project.report("t")
    assert report["exit_status"] == "-186"
    assert "signature" in report["stderr_out"]
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("is_signed", [True, False])
def test_the_key_changes_only_when_the_old_one_has_signed_the_new(
    client, project, tmp_path, is_signed
):
    client.start()
    client.await_log("Scheduler request completed")
    old, project.key = project.key, Key(tmp_path / "new.pem")
    signature = (old if is_signed else project.key).sign(f"{project.key.public}\n".encode())
    project.say(
        f"<code_sign_key>\n{project.key.public}\n</code_sign_key>"
        f"<code_sign_key_signature>\n{signature}\n</code_sign_key_signature>"
    )
    project.app(FINISH).task("t")

    client.tell("project_update", project)
    assert project.report("t")["exit_status"] == ("0" if is_signed else "-186")


@pytest.mark.parametrize(
    ("fault", "cause"),
    [(b"questiom", "MD5 is wrong"), (b"question?", "longer than 8 bytes"), (404, "404")],
)
def test_a_bad_download_fails_its_task_alone(client, project, fault, cause):
    project.app(FINISH).task("bad").task("good")
    project.faults["bad_in"] = [fault]
    client.start()

    assert cause in project.report("bad")["stderr_out"]
    assert [project.report(name)["exit_status"] for name in ("bad", "good")] == ["-186", "0"]


def test_an_upload_that_the_server_refuses_fails_its_task(client, project):
    project.app(COPY).task("t", refs="<copy_file/>")
    project.faults["upload"] = [b"<status>-1</status><message>invalid signature</message>"]
    client.start()

    report = project.report("t")
    assert report["exit_status"] == "-187"
    assert "invalid signature" in report["stderr_out"]


def test_the_project_can_abort_a_running_task(client, project):
    project.app("sleep 600").task("t")
    client.start()
    client.pid("t", "sleep")

    project.say("<result_abort><name>t</name></result_abort>")
    client.tell("project_update", project)
    assert project.report("t")["exit_status"] == "202"
    assert project.requests[1].findtext("other_results/other_result/name") == "t"


def test_exit_when_idle_waits_for_the_last_report(client, project):
    project.app(FINISH).task("t")
    client.start("--exit_when_idle")

    assert client.process.wait(60) == 0
    assert [report["name"] for report in project.reports] == ["t"]
