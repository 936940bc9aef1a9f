"""Links and pipes that an app leaves for the client, which is outside the sandbox."""

import pytest

from client import FINISH
from waiting import until

SECRET = "the key of another project"
# It resolves one of BOINC's own links.
RESOLVE = "sed 's/<[^>]*>//g'"
AGAIN = "echo 1 > boinc_temporary_exit"


@pytest.fixture
def secret(client):
    """A file in the data directory that is as it was afterwards, and in nothing that was sent."""
    client.write("secret", SECRET)
    before = (client.dir / "secret").stat()
    yield "../../secret"
    after = (client.dir / "secret").stat()
    assert (client.dir / "secret").read_text() == SECRET
    assert (after.st_mode, after.st_mtime_ns) == (before.st_mode, before.st_mtime_ns)
    assert SECRET not in client.log


def has_leaked(project):
    sent = [*project.uploads.values(), *project.posts.values(), str(project.reports).encode()]
    return any(SECRET.encode() in each for each in sent)


def test_an_output_that_leads_out_is_absent_and_one_that_stays_inside_is_sent(
    client, project, secret
):
    tasks = {
        "copied": (f"ln -s {secret} out", "<copy_file/>"),
        "direct": (f"ln -s {secret} $({RESOLVE} out)", ""),
        "packed": (f"ln -s {secret} out", "<copy_file/>"),
        "pipe": ("mkfifo out", "<copy_file/>"),
        "inside": ("echo answer > real; ln -s real out", "<copy_file/>"),
    }
    for name, (script, output) in tasks.items():
        project.app(f"{script}; {FINISH}", name).task(name, app=name, output=output)
    project.change_offer("<name>packed_out</name>", "<name>packed_out</name><gzip_when_done/>")
    project.app(f"rm -r up; ln -s ../.. up; {FINISH}", "folder")
    project.task("folder", app="folder", output="<copy_file/>")
    project.change_offer(
        "folder_out</file_name><open_name>out", "folder_out</file_name><open_name>up/secret"
    )
    client.start()

    failed = {name for name in [*tasks, "folder"] if "is absent" in str(project.report(name))}
    assert failed == {"copied", "direct", "packed", "pipe", "folder"}
    assert project.uploads == {"inside_out": b"answer\n"}
    assert not has_leaked(project)


@pytest.mark.parametrize("plant", ["ln -s ../../secret", "mkfifo", "mkdir"])
def test_the_clients_own_files_in_a_slot_are_made_anew(client, project, secret, plant):
    names = "stderr.txt init_data.xml boinc_task_state.xml divvy_run trickle_up.xml boinc_mmap_file"
    first = f"for n in {names}; do rm -f $n; {plant} $n; {plant} $n.new; done; > planted; {AGAIN}"
    project.app(f"if [ -e planted ]; then cat init_data.xml >&2; {FINISH}; else {first}; fi")
    project.task("t")
    client.start()

    report = project.report("t")
    assert (report["exit_status"], "secret-key" in report["stderr_out"]) == ("0", True)
    assert not has_leaked(project)


def test_what_is_read_at_a_tasks_end_is_not_read_through_a_link(client, project, secret):
    names = "stderr.txt trickle_up.xml divvy_run boinc_finish_called boinc_temporary_exit"
    project.app(f"for n in {names}; do ln -sf {secret} $n; done; exit 3").task("t")
    client.start()

    assert project.report("t")["exit_status"] != "0"
    assert not has_leaked(project)


def test_a_download_or_an_input_is_not_led_out_by_an_earlier_task(client, project, secret):
    folder = client.folder_of(project)
    links = f"cd '{folder}'; ln -s {secret} second_in; ln -s {secret} app_config.xml"
    project.app(f"({links}); cp in out; {FINISH}").task("first", refs="<copy_file/>")
    client.start()
    project.report("first")
    project.task("second", refs="<copy_file/>")
    client.tell("project_update", project)

    assert project.report("second")["exit_status"] == "0"
    assert project.uploads["second_out"] == b"question"
    client.rpc(f"<set_app_config><url>{project.url}</url><app_config/></set_app_config>")
    until(lambda: not (folder / "app_config.xml").is_symlink())


def test_the_users_app_config_may_be_a_link(client, project, tmp_path):
    (tmp_path / "app_config.xml").write_text(
        "<app_config><project_max_concurrent>1</project_max_concurrent></app_config>"
    )
    client.folder_of(project).mkdir(parents=True)
    (client.folder_of(project) / "app_config.xml").symlink_to(tmp_path / "app_config.xml")
    project.app("sleep 600").tasks(2)
    client.start()

    until(lambda: "project_max_concurrent" in [task["code"] for task in client.explain()["tasks"]])
