"""The gate follows a task into children that are given an environment of their own."""

import os
import shutil
import subprocess

import pytest

from client import BUILD

GATE = BUILD / "lib/divvy/libdivvy_gate.so"
WAYS = [
    *("execve", "execv", "execvp", "execvpe", "execl", "execlp", "execle", "fexecve", "execveat"),
    *("vfork", "posix_spawn", "posix_spawnp", "system", "system_after_clearenv", "popen"),
]
OWN = {"DIVVY_GATE_SEAT": "3", "HSA_CU_MASK": "0:2-5"}


def task_variables(gate=GATE):
    ways_in = ("DIVVY_GATE_LIBRARY", "LD_PRELOAD", "OPENCL_LAYERS")
    return OWN | dict.fromkeys(ways_in, str(gate))


def seen_by_child(way, *given, parent=None):
    """The variables that the child was started with, and whether the gate was loaded into it."""
    report = "/usr/bin/tr '\\0' '\\n' </proc/$$/environ; /bin/grep -c divvy_gate /proc/$$/maps; :"
    *settings, mappings = subprocess.run(
        [BUILD / "tests/start-child", way, report, *given],
        env=(parent or task_variables()) | {"UNRELATED": "1", "PATH": os.defpath},
        capture_output=True,
        text=True,
        check=True,
    ).stdout.splitlines()
    variables = dict(setting.split("=", 1) for setting in settings)
    assert len(variables) == len(settings)
    return variables, int(mappings) > 0


@pytest.mark.parametrize("way", WAYS)
def test_a_child_gets_the_gates_variables_and_its_own_and_no_others(way):
    assert seen_by_child(way, "MINE=a b") == (task_variables() | {"MINE": "a b"}, True)


def test_a_child_that_is_given_no_environment_at_all_gets_the_gate():
    assert seen_by_child("execve_null") == (task_variables(), True)


@pytest.mark.parametrize("way", ["execve", "vfork", "posix_spawn", "system"])
def test_a_childs_own_preloads_and_layers_are_kept(way):
    variables, is_gated = seen_by_child(way, "LD_PRELOAD=libm.so.6", "OPENCL_LAYERS=")

    assert (variables, is_gated) == (task_variables() | {"LD_PRELOAD": f"libm.so.6:{GATE}"}, True)


def test_an_environment_that_has_the_gate_is_passed_on_unchanged():
    given = task_variables() | {"LD_PRELOAD": f"libm.so.6 {GATE}", "DIVVY_GATE_SEAT": "4"}

    assert seen_by_child("execve", *map("=".join, given.items())) == (given, True)


def test_a_gate_in_a_folder_with_a_space_is_restored(tmp_path):
    folder = tmp_path / "two words"
    folder.mkdir()
    found_by = {"LD_PRELOAD": GATE.name, "LD_LIBRARY_PATH": str(folder)}
    parent = task_variables(shutil.copy(GATE, folder)) | found_by

    assert seen_by_child("execve", "LD_LIBRARY_PATH=/mine", parent=parent) == (
        parent | {"LD_LIBRARY_PATH": f"/mine:{folder}"},
        True,
    )


def test_the_gate_can_be_taken_out_by_name():
    given = OWN | {"DIVVY_GATE_LIBRARY": str(GATE)}

    assert seen_by_child("execve", *map("=".join, given.items())) == (given, False)


def test_a_process_that_is_no_tasks_passes_nothing_on():
    assert seen_by_child("execve", parent={"LD_PRELOAD": str(GATE)}) == ({}, False)
