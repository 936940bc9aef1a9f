"""<gpu_usage>auto with real processes on the test GPU. tests/bench/tuning.py has the figures."""

import json
import re

import pytest

from backends import CUDA
from client import COPY, FINISH, SCRATCH
from waiting import until

IDLE_LOAD = f"'{CUDA.program}' iterations=1000 batch=1 gap=9000 batches=50"


def test_an_app_that_idles_is_named_once_and_then_gets_company(client, project):
    CUDA.use(client).offer(project, f"{IDLE_LOAD} && {FINISH}").tasks(40)
    client.pose = ""
    client.configure()
    client.start()
    until(lambda: len(project.reports) >= 6)
    assert len([notice for notice in client.notices() if "gpu_usage" in notice]) == 1
    tasks = json.loads(client.divvycmd("finished", "--json"))["tasks"]
    assert {task["tasks_beside"] for task in tasks} == {0}

    client.divvycmd("set-gpu", "--gpu-usage", "auto")
    client.await_log("2 tasks of app at once have finished")
    assert client.log.count("so more at once may earn more") == 1


@pytest.mark.parametrize(
    "otherwise", ["exit 1", "exit 0", FINISH], ids=["fails", "leaves", "no output"]
)
def test_a_trial_that_the_app_cannot_bear_fails_no_task(client, project, otherwise):
    script = f"if flock -n {SCRATCH}/card {IDLE_LOAD}; then {COPY}; else {otherwise}; fi"
    CUDA.use(client).offer(project, script).tasks(10, refs="<copy_file/>", output="")
    client.pose = ""
    client.configure("<gpu_usage>auto</gpu_usage>")
    client.start()

    until(lambda: len(project.reports) == 10)
    assert {report["state"] for report in project.reports} == {"5"}
    assert 1 <= len(re.findall("tried again beside fewer|postponed for", client.log)) <= 4
    assert "one task of app at a time does best" in client.log
