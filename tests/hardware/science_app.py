"""Whole runs of PrimeGrid's genefer, which GENEFER names, without the gate and with it."""

import re

from first_checks import PEER_COST

from client import FINISH, SCRATCH
from gate_shares import set_limit
from genefer import GENEFER
from jobs import outcome_in, script
from rig import UNGATED
from waiting import until


def timed(folder):
    """The residue, the seconds that the run took, and those of CPU time."""
    outcome = outcome_in(folder)
    real, user, system = map(float, outcome.errors.split()[-3:])
    return re.search(r"res64 = (\w+)", outcome.output)[1], real, user + system


def genefer(rig):
    """The first run fills the driver's kernel cache."""
    if rig.is_simulated or not GENEFER.is_file():
        rig.report.say("genefer", "not run, as it needs GENEFER and a driver that computes")
        return
    job = f"""bash -c 'TIMEFORMAT="%R %U %S"; time "$0" -n 14 -b 1534 -q' '{GENEFER}'"""
    runs = {"first": f"{UNGATED} {job}", "alone": f"{UNGATED} {job}", "gated": job, "half": job}
    with rig.client() as (client, project):
        *unlimited, half = (script(run, client.scratch / name, 30) for name, run in runs.items())
        await_limit = f"until [ -e {SCRATCH}/limited ]; do sleep 0.1; done"
        rig.backend.offer(project, "\n".join([*unlimited, await_limit, half, FINISH])).task("t")
        client.start("--no_priority_change")
        until((client.scratch / "gated/status").exists, 90)
        set_limit(client, 50)
        (client.scratch / "limited").touch()
        project.report("t")
        residues, seconds, cpu = zip(*(timed(client.scratch / name) for name in runs), strict=True)
    rig.report.judge("genefer's residues", ", ".join(set(residues)), len(set(residues)) == 1)
    rig.report.judge(
        "a run of genefer",
        f"{seconds[2]:.2f} s against {seconds[1]:.2f} alone, and {seconds[3]:.2f} at 50%; "
        f"{cpu[2]:.2f} s of CPU time against {cpu[1]:.2f}",
        100 - 100 * seconds[1] / seconds[2] <= PEER_COST and cpu[2] <= 1.1 * cpu[1],
    )
