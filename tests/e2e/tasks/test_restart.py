"""Stopping the client, killing it, and starting it again."""

import os
import re
import signal
import subprocess
from xml.etree import ElementTree

import pytest

from client import FINISH, TEST_APP, Client, folder_name
from processes import running_in
from soak import soak
from waiting import until

pytestmark = pytest.mark.parallel_transfers


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL], ids=["stopped", "killed"])
def test_each_task_resumes_from_its_checkpoint(client, project, how):
    project.app(TEST_APP, "cpu").task("cpu", "fork work 6", app="cpu")
    project.app(TEST_APP, "old", api="").task("old", "work 6", app="old")
    project.app(TEST_APP, "gpu", gpus=1).task("gpu", "work 6", app="gpu")
    names = ["cpu", "old", "gpu"]
    client.start()
    until(lambda: all(float(client.task(name).get("checkpoint_cpu_time", 0)) for name in names))
    slots = {name: client.slot(name) for name in names}

    client.stop(how)
    until(lambda: not running_in(client.dir))
    saved = {name: (slots[name] / "checkpoint").read_text() for name in names}
    client.start()

    for name in names:
        report = project.report(name)
        assert re.findall(r"from step (\d+)", report["stderr_out"]) == ["0", saved[name]]
        assert report["exit_status"] == "0"
        assert f"Resuming task {name} from" in client.log
    assert len(project.reports) == len(names)


def test_a_new_client_starts_no_task_beside_its_orphan(client, project):
    project.app(TEST_APP).task("t", "stuck work 600")
    client.start()
    orphan = client.pid("t")
    until((client.slot("t") / "steps").exists)

    client.stop(signal.SIGKILL)
    client.start()
    assert orphan not in running_in(client.dir)
    assert client.pid("t") != orphan


def test_a_task_that_finishes_while_no_client_watches_is_not_run_again(client, project):
    project.app(f"echo start >&2; {FINISH}; sleep 600").task("t")
    client.start()
    until((client.slot("t") / "boinc_finish_called").exists)

    client.stop(signal.SIGKILL)
    client.start()
    report = project.report("t")
    assert (report["exit_status"], report["stderr_out"].count("start")) == ("0", 1)


def test_a_result_survives_a_kill_before_the_state_file_is_rewritten(client, project, tmp_path):
    project.app(f"echo 1 >> '{tmp_path}/runs'; echo done > out; {FINISH}").task(
        "t", refs="<copy_file/>"
    )
    project.faults["upload"] = [503]
    client.start()
    client.await_log("Temporarily failed upload")

    client.stop(signal.SIGKILL)
    client.start()
    assert project.report("t")["exit_status"] == "0"
    assert project.uploads["t_out"] == b"done\n"
    assert (tmp_path / "runs").read_text() == "1\n"
    job_log = (client.dir / f"job_log_{folder_name(project.url)}.txt").read_text()
    assert re.fullmatch(r"\d+ ue [\d.]+ ct [\d.]+ fe 10000000000000 nm t et [\d.]+ es 0\n", job_log)


def test_a_damaged_state_file_is_kept_aside_and_the_one_before_it_is_used(client, project):
    project.app(TEST_APP).task("t", "work 600")
    client.start()
    client.pid("t")
    client.stop()
    state = client.dir / "client_state.xml"
    assert ElementTree.parse(state).findtext("active_task_set/active_task/result_name") == "t"
    damaged = state.read_text()[:900]
    state.write_text(damaged)

    client.start()
    assert client.pid("t")
    assert re.search(r"client_state.xml:\d+: it ends without a whole <client_state>", client.log)
    assert [path.read_text() for path in client.dir.glob("*.damaged-*")] == [damaged]


def test_a_second_client_stays_out_of_the_directory(client):
    client.start()
    second = subprocess.run(
        Client(client.dir, {}).command(), capture_output=True, text=True, timeout=60
    )

    assert second.returncode == 1
    assert "another BOINC client is running" in second.stderr


def test_kills_at_random_moments_cost_no_task(client, key):
    faults, figures = soak(client, key, 15)
    assert faults == {}
    assert figures["tasks"] >= 40


def test_what_an_app_forked_is_ended_even_if_its_keeper_was_killed_too(client, project):
    project.app(TEST_APP).task("t", "fork work 600")
    client.start()
    slot = client.slot("t")
    until((slot / "child_steps").exists)
    with subprocess.Popen(["sleep", "600"], cwd=slot) as bystander:
        try:
            for also_the_client in (False, True):
                old = set(until(lambda: (ids := running_in(slot, "app"))[1:] and ids))
                [keeper] = running_in(slot, "divvy-keeper")
                os.kill(keeper, signal.SIGSTOP)
                if also_the_client:
                    client.stop(signal.SIGKILL)
                os.kill(keeper, signal.SIGKILL)
                if also_the_client:
                    client.start()
                until(lambda old=old: not old & set(running_in(slot)))
            assert bystander.poll() is None
        finally:
            bystander.kill()


def stopped_with_five_tasks(client, project):
    project.app(TEST_APP).tasks(5, "work 600")
    client.start().await_running(5)
    client.stop()
    return client.dir / "client_state.xml"


def test_a_hole_of_zeros_counts_as_damage(client, project):
    state = stopped_with_five_tasks(client, project)
    text = state.read_bytes()
    at = text.index(b"<result>")
    state.write_bytes(text[:at] + bytes(1024) + text[at + 1024 :])

    assert len(client.start().await_running(5)) == 5
    assert any("a part of it was never written; the file is kept" in n for n in client.notices())


def test_without_any_whole_state_file_what_comes_before_the_damage_is_saved(client, project):
    state = stopped_with_five_tasks(client, project)
    text = state.read_text()
    state.write_text(text[: text.rindex("<result>") + 30])
    (client.dir / "client_state_prev.xml").write_text("")

    assert len(client.start().await_running(4)) == 4
    assert any("No whole state file is left. 4 tasks were saved" in n for n in client.notices())
    assert len(list(client.dir.glob("*.damaged-*"))) == 2
    assert project.ask(client).findtext("hostid") == "7"


def test_no_damaged_file_of_divvys_own_keeps_it_from_starting(client, project):
    names = ["divvy_hangs.xml", "divvy_retries.xml", "divvy_learned.xml", "divvy_gpu_history.xml"]
    for name in [*names, "divvy_journal.txt"]:
        client.write(name, "\0" * 100)
    project.app(FINISH).task("t")
    client.start()

    assert project.report("t")["exit_status"] == "0"
    assert {path.stem for path in client.dir.glob("*.damaged-*")} == set(names)
