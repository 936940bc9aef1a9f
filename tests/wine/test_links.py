"""Junctions that an app leaves for the client, which is outside the sandbox.

Wine cannot make one, but shows a symbolic link to a folder as one. So the tests plant the links.
"""

import shutil

import pytest

from waiting import until
from wine import WINDOWS_APP

SECRET = b"the key of another project"


@pytest.fixture
def private(tmp_path):
    """A folder whose files are as they were afterwards. Their names are ones the client uses."""
    folder = tmp_path / "private"
    folder.mkdir()
    names = ["out", "stderr.txt", "init_data.xml", "trickle_up.xml", "boinc_finish_called"]
    for name in names:
        (folder / name).write_bytes(SECRET)
    yield folder
    assert {file.name: file.read_bytes() for file in folder.iterdir()} == dict.fromkeys(
        names, SECRET
    )


def has_leaked(project):
    sent = [*project.uploads.values(), *project.posts.values(), str(project.reports).encode()]
    return any(SECRET in each for each in sent)


def offer(project, name, **more):
    """A task that ends well, and writes nothing more, once its slot has the file "go"."""
    project.task(name, "await", "app.exe", **more)


def waiting_slot(client, name):
    slot = client.slot(name)
    until((slot / "waiting").exists)
    return slot


def test_an_output_that_leads_out_is_absent_and_one_that_stays_inside_is_sent(
    client, project, private
):
    project.app(WINDOWS_APP, "app.exe")
    for name in ("outside", "inside"):
        offer(project, name, output="<copy_file/>")
        reference = f"{name}_out</file_name><open_name>"
        project.change_offer(f"{reference}out", f"{reference}up/out")
    client.start()
    for name in ("outside", "inside"):
        slot = waiting_slot(client, name)
        (slot / "real").mkdir()
        (slot / "real/out").write_text("answer")
        (slot / "up").rmdir()
        (slot / "up").symlink_to(private if name == "outside" else "real")
        (slot / "go").touch()

    assert "is absent" in str(project.report("outside"))
    assert project.report("inside")["exit_status"] == "0"
    assert project.uploads == {"inside_out": b"answer"}
    assert not has_leaked(project)


def test_nothing_is_read_or_deleted_through_a_slot_that_has_become_a_junction(
    client, project, private, tmp_path
):
    project.app(WINDOWS_APP, "app.exe")
    offer(project, "t", output="<copy_file/>")
    slot = waiting_slot(client.start(), "t")
    slot.rename(tmp_path / "old slot")
    slot.symlink_to(private)
    client.divvycmd("--task", project.url, "t", "abort")

    assert project.report("t")["exit_status"] != "0"
    client.tell("project_update", project.task("next", "work 1", "app.exe"))
    assert project.report("next")["exit_status"] == "0"
    assert not has_leaked(project)


def test_the_clients_own_files_are_neither_read_nor_written_through_a_link(
    client, project, private
):
    project.app(WINDOWS_APP, "app.exe")
    offer(project, "t")
    slot = waiting_slot(client.start(), "t")
    for name in ("stderr.txt", "init_data.xml", "trickle_up.xml"):
        (slot / name).unlink(missing_ok=True)
        (slot / name).symlink_to(private / name)
    for name in ("next_in", "t_out"):
        (client.folder_of(project) / name).symlink_to(private / "out")
    client.tell("project_update", project.task("next", "work 1", "app.exe"))
    until(lambda: "download of next_in" in client.log)
    client.divvycmd("--read_global_prefs_override")
    (slot / "go").touch()

    project.report("t")
    assert not has_leaked(project)


def test_a_running_app_cannot_empty_its_projects_folder(client, project):
    """Only an empty folder can be turned into a junction, and a program that runs can be moved."""
    project.app(WINDOWS_APP, "app.exe").task("t", "flee work 1", "app.exe")
    client.start()

    assert "moved its program: 0" in project.report("t")["stderr_out"]


def test_the_user_may_link_the_slots_a_project_and_its_settings(client, project, tmp_path):
    elsewhere = tmp_path / "other disk"
    for link in (client.dir / "slots", client.folder_of(project)):
        (elsewhere / link.name).mkdir(parents=True)
        shutil.rmtree(link, ignore_errors=True)
        link.parent.mkdir(exist_ok=True)
        link.symlink_to(elsewhere / link.name)
    (tmp_path / "app_config.xml").write_text(
        "<app_config><project_max_concurrent>1</project_max_concurrent></app_config>"
    )
    (client.folder_of(project) / "app_config.xml").symlink_to(tmp_path / "app_config.xml")
    project.app(WINDOWS_APP, "app.exe").tasks(2, "work 20", "app.exe")
    client.start()

    until(lambda: "project_max_concurrent" in [task["code"] for task in client.explain()["tasks"]])
    assert project.report("app.exe1")["exit_status"] == "0"
    assert project.uploads["app.exe1_out"] == b"answer to question"


def test_the_user_may_link_the_data_directory(client, project, tmp_path):
    client.dir.symlink_to(client.dir.rename(tmp_path / "other disk"))
    project.app(WINDOWS_APP, "app.exe").task("t", "work 1", "app.exe")
    client.start()

    assert project.report("t")["exit_status"] == "0"
    assert project.uploads == {"t_out": b"answer to question"}
