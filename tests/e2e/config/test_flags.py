"""The stock client's command line."""

import os
import re
import signal
import subprocess

import pytest

from client import COPY, FINISH
from processes import running_in
from waiting import until

SWITCHES = """allow_multiple_clients check_all_logins detach detach_console detach_phase_two
    fetch_minimal_work insecure launched_by_manager no_gpus no_gui_rpc no_info_fetch
    no_priority_change run_by_updater saver skip_cpu_benchmarks suppress_net_info
    unsigned_apps_ok"""
WITH_NUMBERS = """file_xfer_giveup_period master_fetch_interval master_fetch_period
    master_fetch_retry_cap pers_giveup pers_retry_delay_max pers_retry_delay_min retry_cap
    start_delay"""


def run(client, *flags):
    return subprocess.run(
        client.command(*flags), env=client.environment, capture_output=True, text=True, timeout=60
    )


def test_flags_are_taken_and_those_without_effect_are_named(client):
    numbers = [word for name in WITH_NUMBERS.split() for word in (f"-{name}", "5")]
    done = run(client, *(f"--{name}" for name in SWITCHES.split()), *numbers, "--exit_when_idle")

    assert done.returncode == 0
    assert re.search(
        "flags have no effect.*--unsigned_apps_ok, --master_fetch_interval", done.stdout
    )
    assert re.match(r"8\.\d+\.\d+ \w+-\w+-linux-gnu ", run(client, "--version").stdout)
    mistake = run(client, "--no_gpu")
    assert mistake.returncode == 1
    assert "did you mean --no_gpus?" in mistake.stderr


def test_projects_are_shown_reset_and_detached_without_running_anything(client, project):
    project.app("sleep 600").task("t")
    client.start().await_running(1)
    client.close()

    shown = run(client, "--show_projects")
    assert f"URL: {project.url} name: alpha" in shown.stdout.partition("projects:\n")[2]
    assert "Starting task" not in shown.stdout
    assert (
        "project http://x.example/ not found"
        in run(client, "--reset_project", "http://x.example/").stdout
    )
    assert run(client, "--reset_project", project.url).returncode == 0
    assert "<result>" not in (client.dir / "client_state.xml").read_text()
    assert run(client, "--detach_project", project.url).returncode == 0
    assert client.start().status() == {}


def test_update_prefs_and_run_cpu_benchmarks_act_at_start(client, project):
    project.say("<request_delay>9000</request_delay>")
    client.start().await_log("Scheduler request completed")
    client.stop()

    client.start("--update_prefs", project.url, "--run_cpu_benchmarks")
    client.await_log("Sending scheduler request: Requested by user")
    client.await_log("Benchmark results")


@pytest.mark.parametrize(
    ("flags", "script", "last", "never"),
    [
        ("--exit_before_start", COPY, "Finished download of t_in", "Starting task"),
        ("--exit_after_app_start 0.5", "sleep 600", "Starting task", "task t finished"),
        ("--exit_after_finish", COPY, "task t finished", "Started upload"),
        ("--exit_before_upload", COPY, "task t finished", "Started upload"),
    ],
    ids=["before start", "after start", "after finish", "before upload"],
)
def test_the_client_exits_at_the_step_that_is_named(client, project, flags, script, last, never):
    project.app(script).task("t", refs="<copy_file/>")
    done = run(client, *flags.split())

    assert done.returncode == 0
    assert last in done.stdout
    assert never not in done.stdout


def test_tasks_are_aborted_and_reported_on_exit_if_that_is_asked_for(client, project):
    client.prefer(max_ncpus_pct=12.5)
    project.app("sleep 600").tasks(2)
    client.start("--abort_jobs_on_exit").await_running(1)

    assert client.stop() == 0
    assert [report["exit_status"] for report in project.reports] == ["199"] * 2


def test_pauses_can_be_shortened(client, project):
    project.app(FINISH).task("t")
    project.faults.update({"cgi": [503], "t_in": [503]})
    client.start("--sched_retry_delay_max", "1", "--pers_retry_delay_min", "1")

    assert project.report("t", 20)["exit_status"] == "0"


def test_a_daemon_leaves_its_caller_and_logs_to_a_file(client):
    assert run(client, "--daemon").returncode == 0
    log = client.dir / "stdoutdae.txt"
    until(lambda: log.exists() and "Initialization completed" in log.read_text())
    [process] = running_in(client.dir, "divvy")
    try:
        assert client.gpus()
        assert run(client, "--daemon").returncode == 1
    finally:
        os.kill(process, signal.SIGTERM)
