"""What only a real GPU can show. No kernel here runs for more than some seconds.

Usage: tests/hardware/run [NAME]...

A NAME picks a check, or `first` all of the first ones. It exits with 1 if a target is missed, and
with 2 if a check could not be done. tests/hardware/rehearse adds an argument of its own.
"""

import contextlib
import os
import signal
import sys
import time
import traceback
from dataclasses import replace

import first_checks
import later_checks
import legal_programs
import science_app

import cut_kernels
import gate_cost
import gate_frames
import gate_shares
import senses
from backends import CUDA_LOAD, Backend
from client import BUILD, OPENCL_LOAD
from rig import Report, Rig

RUNTIME_LOAD = BUILD / "tests/runtime-load"
# No check begins after this many seconds, unless it is named.
LAST_START = 510
CUDA, OPENCL, BOTH = ["cuda"], ["opencl"], ["cuda", "opencl"]

# Each check has its APIs, and the seconds that it may take under one.
FIRST = [
    (first_checks.card, BOTH, 25),
    (first_checks.short_kernels, BOTH, 25),
    (first_checks.true_defaults, BOTH, 25),
    (first_checks.pytorch, CUDA, 70),
    (first_checks.openmm, OPENCL, 70),
    (first_checks.bad_address, BOTH, 15),
]
LATER = [
    (later_checks.doctor, OPENCL, 90),
    (science_app.genefer, OPENCL, 90),
    (legal_programs.legal_programs, OPENCL, 120),
    (later_checks.long_kernel, BOTH, 30),
    (senses.game, CUDA, 50),
    (senses.power, CUDA, 50),
    (senses.light_use, CUDA, 35),
    (senses.sensing_cost, CUDA, 35),
    (senses.temperature, CUDA, 110),
    (gate_cost.cpu_per_launch, BOTH, 25),
    (gate_cost.overlap, BOTH, 25),
    (gate_shares.shares, BOTH, 50),
    (later_checks.launch_paths, CUDA, 50),
    (later_checks.results, OPENCL, 70),
    (later_checks.work_in_flight, CUDA, 20),
    (gate_frames.renderer, CUDA, 45),
    (gate_shares.shown, BOTH, 25),
    (gate_shares.split, CUDA, 25),
    (gate_cost.waiting_cpu, BOTH, 20),
    (later_checks.side_by_side, CUDA, 40),
    (later_checks.mixing, CUDA, 40),
    (later_checks.free_units, CUDA, 35),
    (gate_cost.overhead, BOTH, 45),
    (gate_shares.changing_limit, CUDA, 35),
    (gate_shares.new_limit, CUDA, 20),
    (cut_kernels.cut_kernel, OPENCL, 45),
    (gate_frames.unhooked_renderer, CUDA, 50),
    (cut_kernels.cut_kernel_beside_renderer, OPENCL, 45),
]


@contextlib.contextmanager
def time_limit(seconds):
    """It strikes again every 5 s, as cleaning up after a hung GPU may hang too."""

    def strike(*_):
        raise RuntimeError(f"it took more than {seconds} s")

    signal.signal(signal.SIGALRM, strike)
    signal.setitimer(signal.ITIMER_REAL, seconds, 5)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def rigs_for(rehearsal, report):
    environment = {"CUDA_VISIBLE_DEVICES": "0"}
    program = RUNTIME_LOAD if RUNTIME_LOAD.exists() else CUDA_LOAD
    if rehearsal == "drivers":
        # CUDA's runtime needs more of a driver than the test driver has.
        environment, program = {"TEST_CUDA_GPUS": "1", "TEST_GPUS": "n"}, CUDA_LOAD
        environment["TEST_MPS_LOG"] = os.devnull
    cuda = Rig(Backend("cuda", program, "NVIDIA", environment), report, is_brief=True)
    cuda = replace(cuda, window=0.5, pairs=1) if rehearsal else replace(cuda, window=3, pairs=2)
    opencl = replace(cuda, backend=replace(cuda.backend, name="opencl", program=OPENCL_LOAD))
    if rehearsal == "pocl":
        return {"opencl": replace(opencl, backend=Backend("pocl", OPENCL_LOAD, "ATI"), workers=1)}
    return {"cuda": cuda, "opencl": opencl}


def chosen(names):
    checks = FIRST + LATER
    if unknown := set(names) - {"first", *(check.__name__ for check, _, _ in checks)}:
        sys.exit(f"There is no check named {', '.join(unknown)}.")
    wanted = FIRST if "first" in names else []
    return [each for each in checks if not names or each[0].__name__ in names or each in wanted]


def main(*words):
    began = time.monotonic()
    flag = "--rehearse-on-"
    rehearsal = next((word.removeprefix(flag) for word in words if word.startswith(flag)), "")
    names = [word for word in words if not word.startswith(flag)]
    report, broken, left = Report(), [], []
    rigs = rigs_for(rehearsal, report)
    for check, apis, seconds in chosen(names):
        if time.monotonic() - began > LAST_START and not names:
            left.append(check.__name__)
            continue
        for api in (api for api in apis if api in rigs):
            report.begin(f"{check.__name__} under {api}, at {time.monotonic() - began:.0f} s")
            try:
                # A rehearsal may share two cores with other tests.
                with time_limit(5 * seconds if rehearsal else seconds):
                    check(rigs[api])
            except Exception:
                print(f"BROKEN {traceback.format_exc(limit=-6)}")
                broken.append(f"{check.__name__} under {api}")

    print(f"\nDone in {time.monotonic() - began:.0f} s.")
    for title, each in {"Missed": report.missed, "Broken": broken}.items():
        if each:
            print(f"{title}: {'; '.join(each)}")
    if left:
        print(f"No time was left for: tests/hardware/run {' '.join(left)}")
    sys.exit(2 if broken else 1 if report.missed and not rehearsal else 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
