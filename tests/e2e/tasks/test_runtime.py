"""Running apps that are built on Debian's libboinc, and scripts."""

import os
import re
import signal
from pathlib import Path

import pytest

from client import FINISH, TEST_APP, folder_name
from processes import running_in
from waiting import stays, until

# An app without an API version gets a System V segment in place of a mapped file.
both_transports = pytest.mark.parametrize("api", ["7.20.5", ""], ids=["mmap", "sysv"])


def steps(slot, name="steps"):
    return len((slot / name).read_text().split()) if (slot / name).exists() else 0


def await_checkpoint(client, name):
    until(lambda: float(client.task(name).get("checkpoint_cpu_time", 0)) > 0)


@both_transports
def test_a_task_runs_and_its_result_is_reported(client, project, api):
    project.app(TEST_APP, api=api).task("t", 'work 3 "a b" $HOME;<x>', output="")
    client.start()
    slot = client.slot("t")
    until(lambda: 0 < float(client.task("t")["fraction_done"]) < 1)
    assert (slot / "boinc_mmap_file").exists() == bool(api)
    assert (slot / "in").read_text() == (
        f"<soft_link>../../projects/{folder_name(project.url)}/t_in</soft_link>\n"
    )
    shared_memory_key = re.search("<shm_key>(.*)<", (slot / "init_data.xml").read_text())[1]

    report = project.report("t")
    assert (report["exit_status"], report["state"]) == ("0", "5")
    assert float(report["final_cpu_time"]) > 0
    assert project.uploads["t_out"] == b"answer to question"
    assert (
        "arguments: [work] [3] [a b] [$HOME;<x>]\nstandalone: 0\ntask: t\nuser: A & B"
        in report["stderr_out"]
    )
    assert not list(slot.iterdir())
    assert f" {shared_memory_key} " not in Path("/proc/sysvipc/shm").read_text()


def test_files_are_copied_where_the_app_asks_for_real_ones(client, project):
    project.app(f"tr a-z A-Z < in > out; {FINISH}").task("t", refs="<copy_file/>", output="")
    client.start()

    assert project.report("t")["exit_status"] == "0"
    assert project.uploads["t_out"] == b"QUESTION"


def test_cpu_and_gpu_tasks_get_their_priorities_and_device(client, project):
    project.app(TEST_APP, "cpu").task("c", app="cpu").app(TEST_APP, "gpu", gpus=1, api="").task(
        "g", app="gpu"
    )
    client.start()

    assert "nice: 19\nidle class: 1" in project.report("c")["stderr_out"]
    errors = project.report("g")["stderr_out"]
    assert "arguments: [--device] [0]" in errors
    assert f"gpu: ATI 0\nnice: {max(10, os.nice(0))}\nidle class: 0" in errors


@both_transports
def test_suspending_holds_the_whole_tree_still_until_it_is_resumed(client, project, api):
    project.app(TEST_APP, api=api).task("t", "fork work 600")
    client.prefer(leave_apps_in_memory=1)
    client.start()
    slot = client.slot("t")
    until(lambda: steps(slot) and steps(slot, "child_steps"))

    client.tell("suspend_result", project, "t")
    until(lambda: stays(lambda: (steps(slot), steps(slot, "child_steps"))))
    before = steps(slot), steps(slot, "child_steps")
    client.tell("resume_result", project, "t")
    until(lambda: steps(slot) > before[0] and steps(slot, "child_steps") > before[1])
    assert len(set((slot / "steps").read_text().split())) == 1


def test_a_suspended_app_obeys_an_abort_and_need_not_be_killed(client, project):
    project.app(TEST_APP).task("t", "work 600")
    client.prefer(leave_apps_in_memory=1)
    client.start()
    slot = client.slot("t")
    until(lambda: steps(slot))
    client.tell("suspend_result", project, "t")
    until(lambda: stays(lambda: steps(slot)))

    client.tell("abort_result", project, "t")
    assert project.report("t", seconds=30)["exit_status"] == "203"


def test_a_script_is_suspended_and_stopped_without_its_help(client, project):
    project.app("while :; do echo 1 >> steps; sleep 0.1; done").task("t")
    client.start()
    slot = client.slot("t")
    until(lambda: steps(slot))

    client.rpc("<set_run_mode><never/></set_run_mode>")
    until(lambda: stays(lambda: steps(slot)))
    before = steps(slot)
    client.rpc("<set_run_mode><auto/></set_run_mode>")
    until(lambda: steps(slot) > before)
    assert client.stop() == 0
    assert not running_in(client.dir)


@both_transports
def test_a_suspended_gpu_task_quits_and_resumes_from_its_checkpoint(client, project, api):
    project.app(TEST_APP, gpus=1, api=api).task("t", "work 5")
    client.start()
    await_checkpoint(client, "t")

    client.rpc("<set_gpu_mode><never/></set_gpu_mode>")
    until(lambda: not running_in(client.slot("t")))
    saved = int((client.slot("t") / "checkpoint").read_text())
    client.rpc("<set_gpu_mode><auto/></set_gpu_mode>")
    assert re.findall(r"from step (\d+)", project.report("t")["stderr_out"]) == ["0", str(saved)]


def test_aborting_ends_the_whole_tree(client, project):
    project.app(TEST_APP).task("t", "fork work 600")
    client.start()
    slot = client.slot("t")
    until(lambda: steps(slot, "child_steps"))

    client.tell("abort_result", project, "t")
    assert project.report("t")["exit_status"] == "203"
    assert not running_in(slot)


def test_a_child_that_is_left_behind_ends_with_its_task(client, project):
    project.app(TEST_APP).task("t", "fork work 1")
    client.start()
    slot = client.slot("t")
    until(lambda: steps(slot, "child_steps"))

    assert project.report("t")["exit_status"] == "0"
    assert not running_in(slot)


def test_an_app_that_ignores_quit_does_not_outlive_the_client(client, project):
    project.app(TEST_APP).task("t", "stuck fork work 600")
    client.start()
    until(lambda: steps(client.slot("t")) > 5)

    assert client.stop() == 0
    assert not running_in(client.dir)


def test_a_temporary_exit_postpones_the_task_and_says_why(client, project):
    project.app(TEST_APP).task("t", "pause 4")
    client.start()

    until(lambda: client.task("t").get("scheduler_wait_reason") == "not enough free GPU memory")
    assert not running_in(client.slot("t"))
    assert project.report("t")["exit_status"] == "0"
    assert "postponed for 4 seconds" in client.log


def test_exit_zero_without_a_finish_file_starts_the_task_again(client, project):
    project.app(f"echo start >&2; test -e once && {FINISH}; touch once").task("t")
    client.start()

    assert project.report("t")["stderr_out"].count("start") == 2


def test_a_task_that_is_killed_from_outside_is_started_again(client, project):
    project.app(TEST_APP).task("t", "work 3")
    client.start()
    await_checkpoint(client, "t")

    os.kill(client.pid("t"), signal.SIGKILL)
    report = project.report("t")
    assert (report["exit_status"], report["stderr_out"].count("from step")) == ("0", 2)


def test_each_kind_of_failure_is_reported_with_its_status_and_cause(client, project):
    project.app(TEST_APP).task("finish", "finish 5").task("exit", "exit 6").task("crash", "crash")
    project.app("kill -SEGV $$", "brittle").task("signal", app="brittle")
    project.app(FINISH, "lazy").task("no_output", app="lazy", output="")
    project.app(Path(__file__), "text").task("no_program", app="text")
    client.start()

    for name, status, cause in [
        ("finish", "5", "exited with code 5"),
        ("exit", "6", "exited with code 6"),
        ("crash", "193", "SIGSEGV"),
        ("signal", "11", "got signal 11"),
        ("no_output", "0", "output file no_output_out is absent"),
        ("no_program", "-185", "Exec format error"),
    ]:
        report = project.report(name)
        assert (report["exit_status"], report["state"]) == (status, "3")
        assert cause in report["stderr_out"]


def test_tasks_that_pass_their_disk_or_memory_bound_are_ended(client, project):
    project.app("head -c 2000000 /dev/zero > big; sleep 600", "writer")
    project.task("disk", app="writer", workunit="<rsc_disk_bound>1e6</rsc_disk_bound>")
    project.app(TEST_APP).task("memory", "hold 100 work 600")
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    limit = 100 * 50e6 / memory
    client.prefer(ram_max_used_idle_pct=limit, ram_max_used_busy_pct=limit)
    client.start()

    assert project.report("disk")["exit_status"] == "196"
    assert project.report("memory")["exit_status"] == "198"


def test_only_the_end_of_a_flood_on_stderr_is_reported(client, project):
    project.app(f"seq 1000000 >&2; echo '</stderr_out>]]>' >&2; {FINISH}").task("t")
    client.start()

    errors = project.report("t")["stderr_out"]
    assert "\n1000000\n" in errors
    assert len(errors) < 65536


def test_trickle_messages_go_up_and_come_down(client, project):
    project.app(TEST_APP).task("t", "trickle <half_way/>")
    client.start()
    [request] = until(
        lambda: [
            each for each in project.requests if each.find("msg_from_host/half_way") is not None
        ]
    )
    assert request.findtext("msg_from_host/result_name") == "t"

    project.say(
        "<message_ack/><trickle_down><result_name>t</result_name><time>5</time>go on</trickle_down>"
    )
    client.tell("project_update", project)
    assert "trickle down: go on" in project.report("t")["stderr_out"]


def test_the_users_own_app_runs_from_app_info_xml(client, project):
    folder = f"projects/{folder_name(project.url)}"
    client.write(f"{folder}/mine.sh", f'#!/bin/sh\necho "mine with $*" >&2\n{FINISH}\n')
    client.write(
        f"{folder}/app_info.xml",
        """<app_info>
          <app><name>app</name></app>
          <file_info><name>mine.sh</name><executable/></file_info>
          <app_version>
            <app_name>app</app_name><version_num>5</version_num><cmdline>--fast</cmdline>
            <api_version>7.20.5</api_version><coproc><type>AMD</type><count>.5</count></coproc>
            <file_ref><file_name>mine.sh</file_name><main_program/></file_ref>
          </app_version>
        </app_info>""",
    )
    project.task("t", "--size 3")
    client.start()

    assert "mine with --size 3 --fast" in project.report("t")["stderr_out"]
    assert project.requests[0].findtext("platform_name") == "anonymous"
    assert project.requests[0].findtext("app_versions/app_version/coproc/type") == "ATI"
