"""A state that contradicts itself or the disk is repaired, and holds nothing up."""

import copy
import shutil
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

import pytest

from client import FINISH, SCRATCH, folder_name
from stock import read_state, records_of, write_state
from waiting import until

# It copies its input once a file with the name of its argument is in the scratch folder.
APP = f"""until [ -e {SCRATCH}/$1 ]; do sleep 0.1; done
cp "$(sed 's/<[^>]*>//g' in)" "$(sed 's/<[^>]*>//g' out)" && {FINISH}"""
TASKS = ["running", "other", "uploading"]
FLAGS = ["--no_gpus", "--no_priority_change"]
PATIENCE = 15


@dataclass
class Saved:
    """A directory as a client left it, with a task in each of TASKS' conditions."""

    state: Element
    folder: Path
    slots: Path

    def record(self, tag, name, key="name"):
        [record] = self.state.iterfind(f".//{tag}[{key}='{name}']")
        return record

    def remove(self, *which):
        self.state.remove(self.record(*which))

    def active(self, name):
        return self.record("active_task", name, "result_name")

    def slot(self, name):
        return self.slots / self.active(name).findtext("slot")

    def set(self, record, field, value):
        (
            SubElement(record, field) if record.find(field) is None else record.find(field)
        ).text = value

    def repeat(self, *records):
        """The copies come after the last record of the project."""
        place = list(self.state).index(self.state.find("active_task_set"))
        self.state[place:place] = copy.deepcopy(records)


@pytest.fixture
def saved(client, project):
    for name in TASKS:
        project.app(APP, name).task(name, name, name, given=name.encode(), output="")
    project.faults["upload"] = [503]
    (client.scratch / "uploading").touch()
    client.start(*FLAGS).await_log("Temporarily failed upload")
    client.await_running(2)
    client.close()
    folder = client.dir / "projects" / folder_name(project.url)
    return Saved(read_state(client.dir), folder, client.dir / "slots")


@pytest.fixture
def restart(client, project, saved):
    """Gives each task's fate. A success must be the right answer, and a drop must be logged."""

    def fate_of(name, log_start):
        reports = [report for report in project.reports if report["name"] == name]
        if not reports:
            assert name in client.log[log_start:], f"{name} was dropped in silence"
            return "dropped"
        assert len(reports) == 1, f"{name} was reported more than once"
        if (reports[0]["state"], reports[0]["exit_status"]) != ("5", "0"):
            assert reports[0]["stderr_out"].count("<message>"), f"no cause is given: {reports[0]}"
            return "failed"
        assert project.uploads[f"{name}_out"] == name.encode(), f"{name} has a wrong success"
        return "succeeded"

    def tasks_held():
        return [task.findtext("name") for task in client.rpc("<get_results/>").iter("result")]

    def run():
        write_state(client.dir, saved.state)
        for name in TASKS:
            (client.scratch / name).touch()
        log_start = len(client.log)
        project.requests.clear()
        client.start(*FLAGS).rpc("<network_available/>")
        try:
            until(lambda: not tasks_held(), PATIENCE)
        except TimeoutError:
            pytest.fail(f"{tasks_held()} stuck:\n{client.divvycmd('explain')}")
        until(lambda: any(float(r.findtext("cpu_req_secs")) for r in project.requests), PATIENCE)
        return {name: fate_of(name, log_start) for name in TASKS}

    return run


def assert_only_this_may_suffer(name, fates, may_be_dropped=False):
    assert may_be_dropped or fates[name] != "dropped"
    assert fates == dict.fromkeys(TASKS, "succeeded") | {name: fates[name]}


@pytest.mark.parametrize(
    "record",
    [
        ("workunit", "running_wu"),
        ("app_version", "running", "app_name"),
        ("file", "running"),
        ("file", "running_in"),
        ("file", "running_out"),
    ],
    ids=["workunit", "app version", "program", "input", "output"],
)
def test_a_task_that_lacks_a_record_comes_to_an_end(saved, restart, record):
    saved.remove(*record)
    assert_only_this_may_suffer("running", restart(), may_be_dropped=True)


def test_an_active_task_that_is_no_task_is_forgotten(client, saved, restart):
    ghost = copy.deepcopy(saved.active("running"))
    saved.set(ghost, "result_name", "ghost")
    saved.state.find("active_task_set").append(ghost)
    assert set(restart().values()) == {"succeeded"}
    assert "ghost" not in (client.dir / "client_state.xml").read_text()


@pytest.mark.parametrize("name", ["running", "running_in"], ids=["program", "input"])
def test_a_file_that_has_gone_is_fetched_again(saved, restart, name):
    (saved.folder / name).unlink()
    assert set(restart().values()) == {"succeeded"}


def test_an_input_of_the_wrong_size_gives_no_wrong_answer(saved, restart):
    (saved.folder / "running_in").write_text("run")
    assert_only_this_may_suffer("running", restart())


def test_a_task_whose_input_has_gone_and_has_no_url_comes_to_an_end(saved, restart):
    (saved.folder / "running_in").unlink()
    record = saved.record("file", "running_in")
    record.remove(record.find("download_url"))
    assert_only_this_may_suffer("running", restart())


@pytest.mark.parametrize("lost", ["file", "status", "record"])
def test_an_output_that_is_lost_before_its_upload_gives_no_empty_success(saved, restart, lost):
    if lost == "file":
        (saved.folder / "uploading_out").unlink()
    elif lost == "status":
        saved.set(saved.record("file", "uploading_out"), "status", "0")
    else:
        saved.remove("file", "uploading_out")
    assert_only_this_may_suffer("uploading", restart(), may_be_dropped=lost == "record")


def test_a_task_whose_slot_has_gone_starts_again(saved, restart):
    shutil.rmtree(saved.slot("running"))
    assert set(restart().values()) == {"succeeded"}


@pytest.mark.parametrize("slots_know", [True, False], ids=["slots name their tasks", "they do not"])
def test_two_tasks_with_one_slot_are_parted(saved, restart, slots_know):
    for name in [] if slots_know else ["running", "other"]:
        # Stock BOINC writes this file only at a checkpoint.
        (saved.slot(name) / "boinc_task_state.xml").unlink()
    saved.set(saved.active("running"), "slot", saved.slot("other").name)
    assert set(restart().values()) == {"succeeded"}


def test_a_task_that_is_there_twice_is_run_and_reported_once(saved, restart):
    saved.repeat(saved.record("result", "running"))
    assert set(restart().values()) == {"succeeded"}


def test_a_project_that_is_there_twice_becomes_one(client, saved, restart):
    saved.repeat(*(record for url, record in records_of(saved.state) if url))
    assert set(restart().values()) == {"succeeded"}
    assert len(client.rpc("<get_project_status/>").findall("projects/project")) == 1


def test_an_unfinished_task_that_is_marked_for_report_ends_plainly(saved, restart):
    saved.set(saved.record("result", "running"), "ready_to_report", None)
    assert_only_this_may_suffer("running", restart())


@pytest.mark.parametrize("value", ["-1", "99", "ready"])
def test_a_task_in_a_state_that_does_not_exist_comes_to_an_end(saved, restart, value):
    saved.set(saved.record("result", "running"), "state", value)
    assert_only_this_may_suffer("running", restart())


def test_a_file_in_a_state_that_does_not_exist_holds_no_task_up(saved, restart):
    saved.set(saved.record("file", "running_in"), "status", "99")
    assert_only_this_may_suffer("running", restart())


def test_an_app_that_stock_took_unsigned_does_not_run(saved, restart):
    app = saved.record("file", "running")
    for field in ("signature_required", "file_signature"):
        app.remove(app.find(field))
    fates = restart()
    assert_only_this_may_suffer("running", fates)
    assert fates["running"] == "failed"
