"""The targets with PrimeGrid's genefer as the load, on PoCL. GENEFER names the program."""

import os
import time
from pathlib import Path

from client import FINISH
from processes import worker_times
from rig import UNGATED
from waiting import until

GENEFER = Path(os.environ.get("GENEFER", ""))


def worker_part(client, task, seconds):
    pid = client.pid(task, GENEFER.name)
    before = worker_times(pid)[-1]
    time.sleep(seconds)
    return (worker_times(pid)[-1] - before) / seconds


def genefer_shares(rig):
    """By the CPU time of PoCL's worker. genefer queues 16,384 kernels between its waits."""
    job = f"'{GENEFER}' -n 17 -b 1000000 -q > progress"
    parts = {}
    for prefix, percentages in {UNGATED: [100], "": [10, 50, 90]}.items():
        with rig.client() as (client, project):
            rig.backend.offer(project, f"{prefix} {job}").task("t")
            client.start("--no_priority_change")
            until(
                lambda c=client: (
                    "% done" in "".join(path.read_text() for path in c.dir.glob("slots/*/progress"))
                ),
                200,
            )
            for percent in percentages:
                client.divvycmd("set-gpu", "--max", str(percent))
                time.sleep(1)
                parts[percent] = worker_part(client, "t", 10)
    for percent in (10, 50, 90):
        got = 100 * parts[percent] / parts[100]
        rig.report.judge(
            f"{percent}% with genefer", f"{got:.1f}% of the time", abs(got - percent) <= 2
        )


def genefer_overhead(rig):
    """Whole runs on kernels of some microseconds."""
    parts, residues = [], []
    for prefix in (UNGATED, ""):
        with rig.client() as (client, project):
            script = f"{prefix} '{GENEFER}' -n 12 -b 1534 -q && cp results.txt out && {FINISH}"
            rig.backend.offer(project, script).task("t", refs="<copy_file/>")
            client.start("--no_priority_change")
            client.pid("t", GENEFER.name)
            time.sleep(6)
            parts.append(worker_part(client, "t", 8))
            project.report("t", 200)
            residues.append(project.uploads["t_out"].decode().split(", time")[0])
    cost = 100 - 100 * parts[1] / parts[0]
    rig.report.judge("overhead with genefer", f"{cost:.2f}% of the time", cost <= 3)
    rig.report.judge("genefer's result is the same", residues[1], residues[0] == residues[1] != "")


ALL = [genefer_shares, genefer_overhead] if GENEFER.is_file() else []
