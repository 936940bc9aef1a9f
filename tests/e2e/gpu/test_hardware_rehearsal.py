"""tests/hardware, packed and run as for a GPU, so that it works when one is at hand."""

import re
import subprocess
from pathlib import Path

import pytest

REHEARSE = Path(__file__).parents[2] / "hardware/rehearse"


def rehearse(*words):
    return subprocess.run([REHEARSE, *words], capture_output=True, text=True, timeout=900)


@pytest.mark.parametrize(
    ("stand_in", "checks", "results"),
    [
        (
            "drivers",
            "first",
            {"cost to 5 µs kernels": 2, "3 x 0.33": 2, "alone: event": 2, "Test CUDA card": 2},
        ),
        (
            "drivers",
            "long_kernel launch_paths work_in_flight side_by_side mixing free_units renderer",
            {"killed after": 2, "50% for": 3, "side by side under": 2, "frames on time": 1},
        ),
        (
            "drivers",
            "cpu_per_launch overlap shares shown waiting_cpu",
            {"CPU added": 2, "works for 180 ms": 2, "shown for": 9, "CPU while waiting": 2},
        ),
        (
            "drivers",
            "game power light_use sensing_cost temperature",
            {"tasks back after": 1, "a target of": 2, "BOINC's part is": 2, "of a core": 1},
        ),
        ("pocl", "openmm results", {"OpenMM's answer": 1, "ok     the demo": 1}),
    ],
    ids=["first", "later", "benchmarks", "senses", "pocl"],
)
def test_the_checks_run_from_the_pack_and_give_their_figures(stand_in, checks, results):
    done = rehearse(stand_in, *checks.split())

    assert done.returncode == 0, done.stdout + done.stderr
    assert int(re.search(r"has (\d+) MiB", done.stdout)[1]) < 50
    printed = done.stdout.split("\nDone in")[0]
    assert {text: printed.count(text) for text in results} == results, done.stdout


def test_a_check_that_does_not_exist_is_named():
    done = rehearse("drivers", "cards")

    assert (done.returncode, done.stderr.splitlines()[-1]) == (1, "There is no check named cards.")
