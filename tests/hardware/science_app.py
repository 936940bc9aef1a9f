"""Whole runs of PrimeGrid's genefer, which GENEFER names, without the gate and with it."""

import re
import statistics

from first_checks import PEER_COST

from client import FINISH, SCRATCH
from gate_shares import set_limit
from genefer import GENEFER
from jobs import outcome_in, script
from rig import UNGATED
from waiting import until

PAIRS = 3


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
    runs = {"first": f"{UNGATED} {job}"}
    for pair in range(PAIRS):
        runs |= {f"alone{pair}": f"{UNGATED} {job}", f"gated{pair}": job}
    runs["half"] = job
    with rig.client() as (client, project):
        *unlimited, half = (script(run, client.scratch / name, 30) for name, run in runs.items())
        await_limit = f"until [ -e {SCRATCH}/limited ]; do sleep 0.1; done"
        rig.backend.offer(project, "\n".join([*unlimited, await_limit, half, FINISH])).task("t")
        client.start("--no_priority_change")
        until((client.scratch / f"gated{PAIRS - 1}/status").exists, 90)
        set_limit(client, 50)
        (client.scratch / "limited").touch()
        project.report("t")
        residues, seconds, cpu = zip(*(timed(client.scratch / name) for name in runs), strict=True)
    rig.report.judge("genefer's residues", ", ".join(set(residues)), len(set(residues)) == 1)
    alone, gated = (statistics.median(seconds[first:-1:2]) for first in (1, 2))
    alone_cpu, gated_cpu = (statistics.median(cpu[first:-1:2]) for first in (1, 2))
    rig.report.judge(
        "a run of genefer",
        f"{gated:.2f} s against {alone:.2f} alone, and {seconds[-1]:.2f} at 50%; "
        f"{gated_cpu:.2f} s of CPU time against {alone_cpu:.2f}",
        100 - 100 * alone / gated <= PEER_COST and gated_cpu <= 1.1 * alone_cpu,
    )
