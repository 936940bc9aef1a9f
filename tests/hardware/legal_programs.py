"""The OpenCL programs of tests/outside, which must do under the gate what they do alone."""

import os

from client import FINISH
from jobs import CASES, LEGAL_MODES, outcome_in, script
from rig import UNGATED


def outcomes(rig, modes, percent, prefix=""):
    """One task runs them all, several at a time, as a GPU's driver is slow to start."""
    with rig.client() as (client, project):
        for mode in modes:
            command = script(f"{prefix} '{CASES}' {mode}", client.scratch / mode, 15)
            (client.scratch / f"{mode}.sh").write_text(command)
        at_once = max(1, os.cpu_count() // 2)
        run_all = f"printf '%s\\n' '{client.scratch}'/*.sh | xargs -P {at_once} -n 1 sh"
        rig.backend.offer(project, f"{run_all}; {FINISH}").task("t")
        client.limit(percent)
        client.start("--no_priority_change")
        project.report("t", 300)
        return {mode: outcome_in(client.scratch / mode) for mode in modes}


def legal_programs(rig):
    if rig.is_simulated:
        rig.report.say("legal programs", "not run, as the test drivers compute nothing")
        return
    alone = outcomes(rig, LEGAL_MODES, 100, UNGATED)
    modes = [mode for mode in LEGAL_MODES if alone[mode].status == 0]
    for mode in sorted(set(LEGAL_MODES) - set(modes)):
        rig.report.say(f"{mode} fails alone", f"exit {alone[mode].status}")
    for percent in (100, 40):
        gated = outcomes(rig, modes, percent)
        differing = [mode for mode in modes if gated[mode] != alone[mode]]
        for mode in differing:
            rig.report.say(mode, f"{gated[mode]} against {alone[mode]}")
        rig.report.judge(
            f"programs that do at {percent}% what they do alone",
            f"{len(modes) - len(differing)} of {len(modes)}",
            modes and not differing,
        )
