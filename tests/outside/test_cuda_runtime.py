"""NVIDIA's real static runtime is handed the gate's hooks. The driver under it is the test one,
so the runtime gets no further than looking its functions up."""

import subprocess
from pathlib import Path

import pytest

from backends import CUDA, OUTSIDE
from client import BUILD
from jobs import Runner, run_alone

GATE = BUILD / "lib/divvy/libdivvy_gate.so"


def functions_from(library, outcome):
    assert outcome.status == 0, outcome
    pairs = [line.split(" ", 1) for line in outcome.output.splitlines()]
    return [name for name, file in pairs if Path(file).name == library]


@pytest.mark.parametrize("folder", ["cuda_runtime", "cu13"], ids=["CUDA 12", "CUDA 13"])
def test_the_static_runtime_holds_a_hook_for_every_gated_function(
    client, project, tmp_path, folder
):
    program = tmp_path / "runtime-pointers"
    source = Path(__file__).parent / "programs/runtime_pointers.c"
    runtime = OUTSIDE / f"nvidia/nvidia/{folder}/lib/libcudart_static.a"
    subprocess.run(["c++", "-xc", source, "-xnone", runtime, "-o", program], check=True)
    CUDA.use(client)
    alone = run_alone(f"'{program}'", tmp_path / "alone", client.environment)
    gated = Runner(client, project, CUDA.gpu_type).run(f"'{program}'", tmp_path / "gated")

    exported = subprocess.check_output(
        ["nm", "-D", "--defined-only", "-j", GATE], text=True
    ).split()
    held = functions_from("libcuda.so.1", alone)
    hooked = [name for name in held if name in exported]
    assert {"cuLaunchKernel", "cuLaunchKernel_ptsz", "cuStreamSynchronize"} <= set(hooked)
    assert functions_from("libcuda.so.1", gated) == [name for name in held if name not in hooked]
    assert len(functions_from(GATE.name, gated)) == len(hooked)
