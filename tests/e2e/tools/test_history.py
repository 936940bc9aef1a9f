"""finished, explain for a finished task, stats and metrics."""

import csv
import io
import json
import shutil
import sqlite3
import subprocess
from pathlib import Path

import pytest

from backends import CUDA, OUTSIDE
from client import BUILD, FINISH, Connection
from drivers.thermal_card import GIB, ThermalCard
from waiting import until

FILE = "divvy_history.sqlite"
FORMAT_1 = Path(__file__).parents[4] / "shared/data/format-1"


def finished(client, *words):
    return json.loads(client.divvycmd("finished", "--json", *words))["tasks"]


def names(client, *words):
    return sorted(task["name"] for task in finished(client, *words))


def test_a_failure_is_explained_long_after_its_report(client, project, tmp_path):
    """The loader's words are the real ones, for a program whose library has been renamed."""
    broken = tmp_path / "broken"
    broken.write_bytes(Path("/bin/ls").read_bytes().replace(b"libselinux.so", b"libabsence.so"))
    project.app(broken, "broken").task("bad", app="broken")
    project.app(f"printf 'a <b> ]]> \\033[31m\\377\\n' >&2; {FINISH}").task("good")
    client.start()
    assert [project.report(name)["exit_status"] for name in ("bad", "good")] == ["127", "0"]
    until(lambda: not client.task("bad"))
    client.stop()
    client.start()

    assert "libabsence.so.1" in client.divvycmd("explain", "bad").split("Cure")[0]
    [told] = json.loads(client.divvycmd("explain", "bad", "--json"))["tasks"]
    assert (told["state"], told["code"]) == ("finished", "missing_library")
    assert (names(client), names(client, "--failed")) == (["bad", "good"], ["bad"])
    assert names(client, "--app", "app", "--device", "CPU", "--project", "alpha") == ["good"]
    assert "stderr" not in finished(client)[0]
    [good] = finished(client, "good")
    assert (good["exit_status"], good["stderr"]) == (0, "a <b> ]]>  [31mÿ")
    assert good["estimated_credit"] == pytest.approx(1e13 * 200 / 86_400e9)
    assert client.run_tool(BUILD / "bin/divvycmd", "finished", "other").returncode == 1

    with Connection(client.port) as stranger:
        reply = stranger.call("<get_finished_tasks><name>bad</name></get_finished_tasks>")
    assert reply.findtext(".//exit_status") == "127"
    assert "libabsence" not in "".join(reply.itertext())
    assert FILE not in [path.name for path in client.readable_with("libabsence")]


def test_a_limited_task_shows_wall_time_and_what_it_used(client, project):
    with ThermalCard(client) as card:
        card.fixed |= {"milliwatts": 100_000, "millijoules": None}
        client.limit(25)
        script = card.app_that_takes(2, "iterations=2000 batch=5 batches=120")
        (client.scratch / "app").write_text(script)
        CUDA.offer(project, f"sh '{client.scratch}/app' && {FINISH}").task("t")
        client.start()
        until(lambda: "(weighted" in client.divvycmd("top"))
        assert float(client.task("t")["divvy_wall_time"]) > float(client.task("t")["elapsed_time"])
        report = project.report("t")

    [task] = finished(client)
    assert task["weighted_seconds"] == pytest.approx(float(report["final_elapsed_time"]), abs=0.01)
    assert task["wall_seconds"] > 2 * task["weighted_seconds"]
    assert task["gpu_seconds"] == pytest.approx(1.2, rel=0.5)
    assert task["share_percent"] < 45
    assert task["joules"] == pytest.approx(100 * task["wall_seconds"], rel=0.02)
    assert task["peak_video_memory_bytes"] == 2 * GIB
    assert (task["device"], task["tasks_beside"]) == ("NVIDIA 0", 0)
    assert "(weighted" in client.divvycmd("finished")
    assert "divvy_wall_time" not in report


def test_a_tasks_wall_time_outlasts_a_restart(client, project):
    project.app(f"[ -e begun ] || {{ touch begun; sleep 600; }}; {FINISH}").task("t")
    client.start()
    until(lambda: float(client.task("t").get("elapsed_time", 0)) > 1.5)
    client.stop()
    client.start()
    project.report("t")

    assert finished(client)[0]["wall_seconds"] > 1.5


def test_names_stay_text_in_csv_and_metrics_and_a_change_is_compared(client, new_project):
    project = new_project("alpha")
    project.name = '=cmd|"x"\\y'
    project.app(FINISH).tasks(6).task("@SUM(1)")
    client.start()
    until(lambda: len(project.reports) == 7)
    client.divvycmd("set-gpu", "--max", "50")

    rows = list(csv.DictReader(io.StringIO(client.divvycmd("finished", "--csv"))))
    assert {row["project_name"] for row in rows} == {'\'=cmd|"x"\\y'}
    assert "'@SUM(1)" in [row["name"] for row in rows]
    assert len(finished(client, "--last", "3")) == 3

    text = client.divvycmd("stats")
    assert "Now: max_percent = 50" in text
    assert "too few tasks to tell" in text
    [app] = json.loads(client.divvycmd("stats", "--json"))["apps"]
    assert (app["device"], app["succeeded"], app["kwh_per_day"]) == ("CPU", 7, None)

    metrics = client.divvycmd("metrics")
    assert 'project="=cmd|\\"x\\"\\\\y",app="app",outcome="succeeded"} 7\n' in metrics


def test_promtool_finds_nothing_in_the_metrics(client, project):
    if not (OUTSIDE / "promtool").exists():
        pytest.skip("run scripts/unpack-outside first")
    with ThermalCard(client):
        client.limit(50)
        project.say('<project_name>a "b" \\ c</project_name>')
        CUDA.offer(project, f"'{CUDA.program}' $1 && {FINISH}").task("t", "seconds=3").task("u")
        client.start()
        project.report("t")
        metrics = until(lambda: "measured" in (text := client.divvycmd("metrics")) and text)

    command = [OUTSIDE / "promtool", "check", "metrics"]
    done = subprocess.run(command, input=metrics, capture_output=True, text=True)
    assert (done.returncode, done.stdout + done.stderr) == (0, "")
    assert {"divvy_gpu_temperature_celsius", "divvy_energy_joules_total", "divvy_tasks"} <= {
        line.split("{")[0] for line in metrics.splitlines()
    }


def test_a_locked_or_damaged_history_stops_no_work_and_loses_no_task(client, project):
    client.write(FILE, "no database" * 100)
    project.app(FINISH).task("first")
    client.start()
    project.report("first")
    assert names(client) == ["first"]
    assert len(list(client.dir.glob(f"{FILE}.damaged-*"))) == 1

    other = sqlite3.connect(client.dir / FILE, isolation_level=None)
    other.execute("BEGIN EXCLUSIVE")
    project.task("second").ask(client)
    assert project.report("second")["exit_status"] == "0"
    until(lambda: "database is locked" in "".join(client.notices()))
    assert "lacks the last 1 task" in client.run_tool(BUILD / "bin/divvycmd", "finished").stderr
    other.close()
    assert names(client) == ["first", "second"]
    assert "locked" not in "".join(client.notices())


def test_a_history_that_is_deleted_begins_again_with_the_settings_in_force(client, project):
    project.app(FINISH).task("first")
    client.start()
    project.report("first")
    assert names(client) == ["first"]
    (client.dir / FILE).unlink()
    project.task("second").ask(client)
    project.report("second")
    assert names(client) == ["second"]
    client.divvycmd("set-gpu", "--max", "50")

    stats = json.loads(client.divvycmd("stats", "--json"))
    assert stats["end"] - stats["start"] < 600
    assert [change["now"] for change in stats["changes"]] == [["max_percent = 50"]]
    with open("/dev/full", "w") as full:
        command = [BUILD / "bin/divvycmd", "--host", f"127.0.0.1:{client.port}", "metrics"]
        assert subprocess.run(command, cwd=client.dir, stdout=full).returncode == 1


def test_the_gpu_history_of_format_1_moves_into_the_database_once(client):
    if not FORMAT_1.exists():
        pytest.skip(f"{FORMAT_1.name} is absent")
    old = client.dir / "divvy_gpu_history.xml"
    seen = []
    # The second start is as after a crash just before the old file was removed.
    for has_old_file in (True, True, False):
        if has_old_file:
            shutil.copy(FORMAT_1 / old.name, old)
        client.start()
        seen.append(
            [use.findtext("seconds") for use in client.rpc("<get_gpu_history/>").iter("use")]
        )
        client.stop()
        assert not old.exists()

    stored = (FORMAT_1 / old.name).read_text()
    assert len(seen[0]) == stored.count("<use>")
    assert all(f"<seconds>{seconds}<" in stored for seconds in seen[0])
    assert seen[0] == seen[1] == seen[2]
