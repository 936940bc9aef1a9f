"""Keeps a GPU busy with PyTorch or OpenMM, and logs `rounds` like the other loads.

Usage: outside_load.py with=torch|openmm [rounds=FILE]

The file "answer" gets a number that the first batch has computed.
"""

import itertools
import sys
import time
from pathlib import Path


def with_torch():
    """Each batch has some long kernels and many short ones."""
    import torch

    torch.manual_seed(1)
    large, small = (torch.rand(side, side, device="cuda") for side in (4096, 64))

    def batch():
        total = sum((large @ large).sum() for _ in range(4))
        each = small
        for _ in range(200):
            each = each.cos()
        return (total * each.sum()).item()

    return batch


def with_openmm():
    """Liquid argon, on OpenMM's CUDA platform if it has that."""
    import openmm

    side, spacing = 12, 0.37
    system, force = openmm.System(), openmm.NonbondedForce()
    system.setDefaultPeriodicBoxVectors(
        *([side * spacing * (row == column) for column in range(3)] for row in range(3))
    )
    force.setNonbondedMethod(force.CutoffPeriodic)
    places = [[spacing * n for n in place] for place in itertools.product(range(side), repeat=3)]
    for _ in places:
        system.addParticle(39.9)
        force.addParticle(0, 0.34, 0.99)
    system.addForce(force)
    platforms = [openmm.Platform.getPlatform(i) for i in range(openmm.Platform.getNumPlatforms())]
    by_name = {each.getName(): each for each in platforms}
    integrator = openmm.VerletIntegrator(0.002)
    context = openmm.Context(system, integrator, by_name.get("CUDA") or by_name["OpenCL"])
    context.setPositions(places)
    context.setVelocitiesToTemperature(90, 1)

    def batch():
        integrator.step(20)
        energy = context.getState(getEnergy=True).getPotentialEnergy()
        return energy / energy.unit

    return batch


def main():
    options = dict(word.split("=") for word in sys.argv[1:])
    batch = {"torch": with_torch, "openmm": with_openmm}[options["with"]]()
    Path("answer").write_text(repr(batch()))
    with open(options.get("rounds", "rounds"), "a") as log:
        while True:
            began = time.monotonic_ns()
            batch()
            cpu = 0, time.thread_time_ns(), time.process_time_ns()
            print(began, began, time.monotonic_ns(), *cpu, file=log, flush=True)


if __name__ == "__main__":
    main()
