"""An app that damages the page which the tasks on a GPU have in common."""

import pytest

from backends import OPENCL
from client import SCRATCH
from kernel_log import last_end, next_shares
from waiting import until

# It gets the page as its gate would, once the test says so.
VANDAL = f"""
import fcntl, mmap, os, socket, time
while not os.path.exists("{SCRATCH}/go"):
    time.sleep(0.05)
path = os.environ["DIVVY_GATE_PAGE"]
if keeper := os.environ.get("DIVVY_GATE_KEEPER"):
    line = socket.socket(socket.AF_UNIX)
    line.connect(f"\\0divvy-page-{{keeper}}{{path}}".ljust(108, "\\0"))
    [file] = socket.recv_fds(line, 1, 1)[1]
else:
    file = os.open(path, os.O_RDWR)
page = mmap.mmap(file, 0)
"""


def start(client, project, harm, victim=""):
    OPENCL.use(client)
    load = f"{victim}exec '{OPENCL.program}' log={SCRATCH}/kernels"
    vandal = f"exec /usr/bin/python3 -c '{VANDAL}{harm}'"
    OPENCL.offer(project, f'if [ "$1" = vandal ]; then {vandal}; else {load}; fi', gpus=0.5)
    project.task("victim").task("vandal", "vandal")
    client.limit(60)
    client.start("--no_priority_change")
    return client.scratch / "kernels"


def test_endless_garbage_neither_fails_nor_starves_nor_frees_another_task(client, project):
    log = start(client, project, "while True: page[:] = os.urandom(len(page)); time.sleep(0.01)")
    until(lambda: last_end(log))
    pid = client.pid("victim", "opencl-load")
    (client.scratch / "go").touch()
    client.await_log("An app has damaged the memory")

    assert next_shares([log], seconds=2) == [pytest.approx(0.3, abs=0.15)]
    assert client.pid("victim", "opencl-load") == pid
    assert "was stopped" not in client.log


def test_a_task_has_its_gate_although_another_holds_every_entry(client, project):
    harm = f'fcntl.lockf(file, fcntl.LOCK_EX); open("{SCRATCH}/held", "w"); time.sleep(600)'
    (client.scratch / "go").touch()
    start(client, project, harm, f"until [ -e {SCRATCH}/held ]; do sleep 0.05; done; ")

    client.await_log("An app has damaged the memory")
    until(lambda: (client.gpus()[0]["slices"][0]["measured_percent"] or 0) > 5)
