"""An app sees the GPUs that it sees alone, and its work goes to the one that the task was given.

A layer below the gate shows CPU devices as GPUs, and counts the kernels that each gets.
"""

import shutil

import pytest

from backends import RUSTICL
from jobs import CASES, OBSERVED, Runner, kernels_seen, run_alone, two_gpus

POCL_NAME = "Portable Computing Language"
WAYS = ["context_of_one", "context_of_list", "context_of_type", "program_from_binary"]


def compare(runner, arguments, folder):
    """Gives the kernels by device, alone and as a task, where the program has printed the same."""
    command = f"OBSERVER_LOG=seen '{CASES}' {arguments}"
    folder.mkdir()
    alone = run_alone(command, folder / "alone", runner.client.environment)
    gated = runner.run(f"{OBSERVED} {command}", folder / "gated")
    assert (alone.status, gated) == (0, alone), arguments
    return kernels_seen(folder / "alone"), kernels_seen(folder / "gated")


@pytest.mark.parametrize("mechanism", ["time_gate", "sub_device"])
@pytest.mark.parametrize("given", [0, 1])
def test_any_index_leads_to_the_tasks_gpu(client, project, tmp_path, given, mechanism):
    two_gpus(client, only=given, partition=f"<enforce_with>{mechanism}</enforce_with>")
    runner = Runner(client, project)

    assert compare(runner, "list_gpus", tmp_path / "list") == ({}, {})
    for way in WAYS:
        for picked in (0, 1):
            assert compare(runner, f"{way} device={picked}", tmp_path / f"{way}{picked}") == (
                {f"{POCL_NAME} {picked}": 10},
                {f"{POCL_NAME} {given}": 10},
            )


def test_a_gpu_of_another_platform_is_listed_and_leads_to_the_tasks(client, project, tmp_path):
    vendors = tmp_path / "vendors"
    vendors.mkdir()
    shutil.copy("/etc/OpenCL/vendors/pocl.icd", vendors)
    (vendors / "rusticl.icd").write_text(RUSTICL.environment["OCL_ICD_VENDORS"])
    RUSTICL.use(client)
    two_gpus(client, only=0)
    client.environment |= {"OCL_ICD_VENDORS": str(vendors), "POCL_DEVICES": "pthread"}
    runner = Runner(client, project)

    assert compare(runner, "list_gpus", tmp_path / "list") == ({}, {})
    for way in ("context_of_one", "context_of_type"):
        first, second = (
            compare(runner, f"{way} platform={n}", tmp_path / f"{way}{n}") for n in (0, 1)
        )
        assert first[0] != second[0]
        assert first[0] == first[1] == second[1]
