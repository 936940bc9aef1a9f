"""The questions on which most depends, each asked without the gate and then with it."""

import contextlib
import importlib.util
import math
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from backends import CUDA_LOAD
from client import FINISH, SCRATCH, is_at_home
from gate_cost import short_launches, three_tasks_under
from gate_shares import set_limit
from rig import UNGATED, coming_rate, rounds, start_load
from waiting import until

# The cost of XSched, which holds launches back in a like way.
PEER_COST = 3.4


def with_program(rig, program):
    return replace(rig, backend=replace(rig.backend, program=program))


def card(rig):
    """It shows at once whether the client and the load find the GPU."""
    if shutil.which("nvidia-smi") and rig.backend.name == "cuda":
        query = ["nvidia-smi", "--query-gpu=name,driver_version,utilization.gpu", "--format=csv"]
        listed = subprocess.run(query, capture_output=True, text=True).stdout
        rig.report.say("nvidia-smi", " / ".join(listed.splitlines()[1:]))
    with rig.client() as (client, _):
        [gpu, *_] = client.start().gpus()
    rig.report.say("the GPU", f"{gpu['name']} with {gpu['compute_units']} units")
    rig.report.say("kernels of 1 ms", rig.load(0.001, 0.001))


def answer_in(folder):
    return float((folder / "answer").read_text()) if (folder / "answer").exists() else None


def cores_used(folder):
    done = rounds(folder / "rounds")
    first, last = done[len(done) // 2 - 1], done[-1]
    return (last.cpu - first.cpu) / (last.done - first.done)


def beside_ungated(rig, name, arguments):
    """The load's rate alone, as a task without a limit, and then at 50%."""
    with rig.running_alone(arguments) as [(folder, _)]:
        alone = coming_rate([folder], rig.window / 2, settle=0)
        answer, cores = answer_in(folder), cores_used(folder)
    with rig.client() as (client, project):
        folder = start_load(rig, client, project, arguments)[0].parent
        cost = 100 - 100 * coming_rate([folder], rig.window / 2, settle=0) / alone
        figure = f"{cost:.1f}% of {alone:.1f} batches a second"
        rig.report.judge(f"cost to {name}", figure, cost <= PEER_COST)
        gated_cores = cores_used(folder)
        figure = f"{gated_cores:.2f} against {cores:.2f} alone"
        rig.report.judge(f"cores used by {name}", figure, gated_cores <= cores + 0.1)
        set_limit(client, 50)
        got = 100 * coming_rate([folder], rig.window, settle=0.3) / alone
        enforcement = client.enforcement()
        # An app that leaves the GPU idle at times loses less than half of its rate.
        is_held = 45 <= got <= (55 if answer is None else 90) and enforcement == "time_gate"
        rig.report.judge(f"50% for {name}", f"{got:.1f}% of the rate, by {enforcement}", is_held)
        if answer is not None:
            gated = answer_in(folder)
            is_same = math.isclose(answer, gated, rel_tol=1e-5)
            rig.report.judge(f"{name}'s answer", f"{gated} against {answer} alone", is_same)


def short_kernels(rig):
    beside_ungated(rig, "5 µs kernels without events", short_launches(rig))


def true_defaults(rig):
    three_tasks_under(rig, ["input unseen"])


@contextlib.contextmanager
def outside_program():
    """A task's program is copied to its project's folder, so it is a script that names the load."""
    words = [sys.executable, str(Path(__file__).with_name("outside_load.py"))]
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "outside-load")
        script.write_text(f'#!/bin/sh\nexec {shlex.join(words)} "$@"\n')
        script.chmod(0o755)
        yield script


def check_outside(rig, name, module):
    package = importlib.util.find_spec(module)
    if rig.is_simulated or not package:
        rig.report.say(name, "not run, as it needs to be installed and a driver that computes")
        return
    if any(map(is_at_home, (sys.executable, __file__, package.origin))):
        rig.report.say(name, "run without the sandbox, as it needs files in a home directory")
        rig = replace(rig, lifts_sandbox=True)
    with outside_program() as script:
        beside_ungated(with_program(rig, script), name, f"with={module}")


def pytorch(rig):
    check_outside(rig, "PyTorch", "torch")


def openmm(rig):
    check_outside(rig, "OpenMM", "openmm")


def bad_address(rig):
    """What the driver tells the app of a kernel that writes out of bounds, and what Divvy does."""
    program = CUDA_LOAD if rig.backend.name == "cuda" else rig.backend.program
    load = f"'{program}' faulty=1 2> /dev/null"
    script = f"""{UNGATED} {load} >> {SCRATCH}/alone; echo "exit $?" >> {SCRATCH}/alone
        {load} >> {SCRATCH}/gated; echo "exit $?" >> {SCRATCH}/gated; {FINISH}"""
    with rig.client() as (client, project):
        rig.backend.offer(project, f"ulimit -c 0; {script}").task("t")
        client.start()
        until(lambda: "t was stopped" in client.log or "exit" in said(client.scratch / "gated"))
        alone, gated = (said(client.scratch / side) for side in ("alone", "gated"))
        is_stopped = "t was stopped" in client.log
    rig.report.judge(
        "a kernel that writes out of bounds",
        f"alone: {alone}; gated: {gated or 'nothing'}; "
        f"Divvy {'took it for a lost GPU' if is_stopped else 'left it to the app'}",
        gated == alone,
    )


def said(path):
    """What the first run printed, up to its exit status."""
    text = path.read_text() if path.exists() else ""
    before, word, after = text.partition("exit ")
    return ", ".join([*before.splitlines(), *(word + after).splitlines()[:1]])
