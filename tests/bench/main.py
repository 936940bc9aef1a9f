"""Measures the planner, GUI RPC, long queues, the manager or the time gate, without a GPU.

Usage: tests/bench/run planner|rpc|scale|manager|pocl|opencl|cuda [NAME]...

The last two are the test drivers. A NAME picks one function of the subject's module.
"""

import os
import sys
from dataclasses import replace

import genefer
import manager
import planner
import rpc
import scale
import targets
from backends import CUDA, DRIVERS, OPENCL, POCL
from rig import Report, Rig

# One core is the device, for PoCL and for Mesa's software renderer alike, and the others the host.
ONE_CORE_DEVICE = {
    "OCL_ICD_VENDORS": "pocl.icd",
    "POCL_MAX_PTHREAD_COUNT": "1",
    "POCL_AFFINITY": "1",
    "LP_NUM_THREADS": "0",
}


def main(subject="", *names):
    report = Report()
    rigs = {
        "pocl": Rig(
            replace(POCL, environment=ONE_CORE_DEVICE), report, ["taskset", "-c", "0"], workers=1
        ),
        "opencl": Rig(OPENCL, report),
        "cuda": Rig(CUDA, report),
    }
    modules = {"planner": planner, "rpc": rpc, "manager": manager, "scale": scale}
    if subject in modules:
        measures, rig = modules[subject].ALL, report
    elif subject in rigs:
        measures = targets.GATE + targets.DESKTOP + (genefer.ALL if subject == "pocl" else [])
        rig = rigs[subject]
    else:
        sys.exit(__doc__)
    os.environ["LD_LIBRARY_PATH"] = str(DRIVERS)
    for measure in measures:
        if not names or measure.__name__ in names:
            measure(rig)
    sys.exit(f"Missed: {'; '.join(report.missed)}" if report.missed else 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
