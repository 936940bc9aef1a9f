"""Science programs as tasks. OpenMM is unpacked with the drivers.

GENEFER names genefer's OpenCL program, built with BOINC support, and MFAKTO names mfakto, in a
folder with its kernels and its mfakto.ini.
"""

import os
import re
import time
from pathlib import Path

import pytest

from backends import INTEL, OUTSIDE, POCL
from busy_time import ONE_WORKER, busy_parts, on_one_thread
from client import FINISH
from jobs import OBSERVED, OBSERVER, Runner, kernels_seen, run_alone, two_gpus
from waiting import until

GENEFER = Path(os.environ.get("GENEFER", ""))
MFAKTO = Path(os.environ.get("MFAKTO", ""))
WATER_BOX = (
    f"env PYTHONPATH='{OUTSIDE}/python' /usr/bin/python3 -B"
    f" '{Path(__file__).parent}/programs/water_box.py'"
)
# OpenMM sums in another order on a GPU, which is what a task's CPU device poses as.
POSING = {"OPENCL_LAYERS": str(OBSERVER), "OBSERVER_GPUS": "1"}

on_two_drivers = pytest.mark.parametrize("gpu", [POCL, INTEL], ids=lambda gpu: gpu.name)


def shares_shown(client):
    """By the name of the task in each slice."""
    return {
        task["name"]: (each["measured_percent"] or 0) / 100
        for each in client.gpus()[0]["slices"]
        for task in each["tasks"]
    }


@pytest.mark.skipif(not GENEFER.is_file(), reason="GENEFER names no build of genefer")
@pytest.mark.alone
@on_two_drivers
def test_openmm_and_genefer_hold_their_shares_and_give_their_own_answers(
    client, new_project, tmp_path, gpu
):
    gpu.use(client)
    client.environment |= ONE_WORKER
    openmm = f"{on_one_thread(gpu, 0)} {WATER_BOX} 2000"
    genefer = f"{on_one_thread(gpu, 1)} '{GENEFER}' -n 12 -b 1030 -q"
    posing = client.environment | POSING
    energies = run_alone(openmm, tmp_path / "openmm", posing, 900).output
    residue = re.search(
        r"res64 = \w+", run_alone(genefer, tmp_path / "genefer", posing, 900).output
    )
    assert "kJ/mol" in energies
    assert residue

    md = new_project("md").app(f"{openmm} >&2 && {FINISH}", gpus=1)
    primes = new_project("primes").app(f"exec {genefer} -boinc", gpus=1).task("primes")
    rules = (
        f"<project><url>{project.url}</url><percent>{percent}</percent></project>"
        for project, percent in ((md, 60), (primes, 30))
    )
    client.limit(100, "".join(rules))
    client.start()
    # genefer compiles for longer than OpenMM takes to run.
    until(lambda: shares_shown(client).get("primes", 0) > 0.1, 600)
    client.tell("project_update", md.task("md"))
    until((client.slot("md") / "working").exists, 300)
    pids = client.pid("md", "python3"), client.pid("primes", GENEFER.name)
    time.sleep(3)

    used = busy_parts(*pids, seconds=10)
    shown = [shares_shown(client)[name] for name in ("md", "primes")]
    mechanisms = {each["enforcement"] for each in client.gpus()[0]["slices"]}
    print("Shown:", shown)
    reports = md.report("md", 900), primes.report("primes", 900)
    assert [report["exit_status"] for report in reports] == ["0", "0"]
    assert energies in reports[0]["stderr_out"]
    assert residue[0] in reports[1]["stderr_out"]
    assert "The next try" not in reports[0]["stderr_out"] + reports[1]["stderr_out"]
    assert mechanisms == {"time_gate"}
    assert used == pytest.approx([0.6, 0.3], abs=0.03)
    assert shown == pytest.approx(used, abs=0.03)


@pytest.mark.parametrize("driver", [INTEL], ids=["intel"], indirect=True)
def test_openmm_gives_the_energies_that_it_gives_alone(driver, runner_under, environment, tmp_path):
    command = f"{on_one_thread(driver)} {WATER_BOX} 50"
    alone = run_alone(command, tmp_path / "alone", environment | driver.environment | POSING, 300)

    assert (alone.status, "kJ/mol" in alone.output) == (0, True), alone
    assert runner_under("limit").run(command, tmp_path / "gated", 300) == alone


@pytest.mark.skipif(not MFAKTO.is_file(), reason="MFAKTO names no build of mfakto")
def test_mfakto_finds_its_known_factors_on_the_second_of_two_gpus(client, project, tmp_path):
    two_gpus(client, only=1, partition="<enforce_with>time_gate</enforce_with>")
    # mfakto multiplies the three largest sizes of a work-group in 32 bits.
    client.environment["POCL_MAX_WORK_GROUP_SIZE"] = "256"
    settings = (MFAKTO.parent / "mfakto.ini").read_text()
    for name, value in {"GPUType": "CPU", "SieveOnGPU": 0, "GridSize": 0}.items():
        settings = re.sub(f"(?m)^{name}=.*", f"{name}={value}", settings)
    (tmp_path / "mfakto.ini").write_text(settings)
    command = (
        f"cp '{MFAKTO.parent}'/*.cl '{MFAKTO.parent}'/*.h ../mfakto.ini . && touch worktodo.txt &&"
        f" OBSERVER_LOG=seen {OBSERVED} '{MFAKTO}' -d 2"
    )
    outcome = Runner(client, project).run(command, tmp_path / "gated", 1800)

    assert (outcome.status, "self-test PASSED" in outcome.output) == (0, True), outcome
    print(re.search(r"successful tests +\d+", outcome.output)[0], kernels_seen(tmp_path / "gated"))
    assert list(kernels_seen(tmp_path / "gated")) == ["Portable Computing Language 1"]
