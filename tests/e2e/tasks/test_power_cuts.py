"""After a power cut, nothing is trusted that was not synced."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import power_cuts
from client import COPY, FINISH
from processes import running_in
from waiting import until

pytestmark = pytest.mark.parallel_transfers

DAMAGE = {
    "both emptied": {"out": b"", "boinc_finish_called": b""},
    "output emptied": {"out": b""},
    "output zeroed": {"out": bytes(8)},
    "all emptied": {"out": b"", "in": b"", "boinc_finish_called": b"", "divvy_run": b""},
}


def kill(client):
    client.stop(signal.SIGKILL)
    until(lambda: not running_in(client.dir))


def test_cuts_at_random_moments_cost_no_task_and_no_result():
    command = ["unshare", "-nm", sys.executable, "-B", power_cuts.__file__, "divvy", "8", "1"]
    if not Path("/dev/loop-control").exists() or subprocess.run([*command[:2], "true"]).returncode:
        pytest.skip("this user may not mount an image")
    outcome = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
    assert outcome["faults"] == {}
    assert outcome["tasks"] >= 40


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_finish_that_is_not_whole_is_made_again_from_the_restore_point(client, project, damage):
    first = client.scratch / "first"
    project.app(
        f"""[ ! -e '{first}' ] || {{ cat checkpoint >&2; {COPY}; exit; }}
        echo half way > checkpoint; until [ -e '{first}' ]; do sleep 0.05; done
        {COPY}; sleep 600"""
    ).task("t", refs="<copy_file/>")
    client.start()
    slot = client.slot("t")
    until((client.dir / "divvy_restore_points" / slot.name).exists)
    first.touch()
    until((slot / "boinc_finish_called").exists)
    kill(client)
    for name, content in DAMAGE[damage].items():
        (slot / name).write_bytes(content)

    client.start()
    report = project.report("t")
    assert (report["exit_status"], project.uploads["t_out"]) == ("0", b"question")
    assert "half way" in report["stderr_out"]


def test_a_task_that_cannot_read_its_checkpoint_starts_afresh(client, project):
    project.app(
        f"""[ ! -e checkpoint ] || exit 1; [ ! -s stderr.txt ] || {{ {COPY}; exit; }}
        echo begun >&2; : > checkpoint; sleep 600"""
    ).task("t", refs="<copy_file/>")
    client.start()
    until((client.slot("t") / "checkpoint").exists)
    kill(client)

    client.start()
    assert project.report("t")["exit_status"] == "0"
    assert "could not go on from its files" in client.log


def test_an_output_that_is_emptied_before_its_upload_is_computed_again(client, project):
    project.app(f"cat in >> out; {FINISH}").task("t", refs="<copy_file/>")
    project.faults["upload"] = [503]
    client.start().await_log("Temporarily failed upload")
    kill(client)
    (client.folder_of(project) / "t_out").write_text("")

    client.start()
    assert (project.report("t")["exit_status"], project.uploads["t_out"]) == ("0", b"question")


def test_large_files_that_cannot_be_put_back_and_an_emptied_cache_are_made_again(client, project):
    project.app(
        f"""table=$(dirname "$0")/table; [ -e $table ] || cp in $table
        [ ! -e checkpoint ] || exit 1; [ ! -s stderr.txt ] || {{ cp $table out; {FINISH}; exit; }}
        echo begun >&2; truncate -s 40M large; touch checkpoint; sleep 600"""
    ).task("t", refs="<copy_file/>")
    client.start()
    slot = client.slot("t")
    point = client.dir / "divvy_restore_points" / slot.name
    until(lambda: point.exists() and b"checkpoint" in point.read_bytes())
    kill(client)
    (slot / "divvy_run").write_text("")
    (client.folder_of(project) / "table").write_text("")
    with (slot / "large").open("r+b") as file:
        file.write(b"newer")

    client.start()
    assert (project.report("t")["exit_status"], project.uploads["t_out"]) == ("0", b"question")
    assert "may not be whole, so it starts again" in client.log
