"""Simulates a small box of water with OpenMM's OpenCL platform: water_box.py STEPS

It makes the file "working" once its kernels are compiled, and prints the energies at the end.
"""

import sys
from pathlib import Path

import openmm
from openmm import app, unit

force_field = app.ForceField("tip3p.xml")
box = app.Modeller(app.Topology(), [])
box.addSolvent(force_field, boxSize=openmm.Vec3(2, 2, 2))
system = force_field.createSystem(box.topology, app.CutoffPeriodic, 0.9 * unit.nanometer)
integrator = openmm.VerletIntegrator(0.5 * unit.femtosecond)
context = openmm.Context(system, integrator, openmm.Platform.getPlatformByName("OpenCL"))
context.setPositions(box.positions)

integrator.step(2)
context.getState(getEnergy=True)
Path("working").touch()
integrator.step(int(sys.argv[1]))
state = context.getState(getEnergy=True)
print(state.getPotentialEnergy(), state.getKineticEnergy())
