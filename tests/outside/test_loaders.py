"""An app stays on its sub-device whichever ICD loaders it brings, opens and closes."""

import shutil
import subprocess

import pytest

from backends import OUTSIDE, POCL
from client import BUILD
from jobs import only_by, run_alone

pytestmark = pytest.mark.parametrize("driver", [POCL], ids=["pocl"], indirect=True)


@pytest.fixture(scope="module")
def loaders(environment, tmp_path_factory):
    """A folder with what they need, and their paths. PyOpenCL's wheel has the renamed one."""
    folder = tmp_path_factory.mktemp("loaders")
    [renamed] = OUTSIDE.glob("python/pyopencl/.libs/libOpenCL-*")
    for needed in ("libimf.so", "libintlc.so.5", "libirng.so", "libsvml.so"):
        (folder / needed).symlink_to(OUTSIDE / "intel" / needed)
    shutil.copy("/etc/OpenCL/vendors/pocl.icd", folder)
    found = subprocess.check_output(["cc", "-print-file-name=libOpenCL.so.1"], text=True).strip()
    return folder, {
        "system": "libOpenCL.so.1",
        "copy": shutil.copy(found, folder / "copy.so"),
        "renamed": renamed,
        "khronos": OUTSIDE / "intel/libOpenCL.so.1",
        "nvidia": OUTSIDE / "nvidia/nvidia/cuda_runtime/lib/libOpenCL.so.1",
    }


WITH_LAYERS = [
    "close system system",
    "close copy copy",
    "close renamed renamed renamed",
    "close khronos khronos",
    "close renamed system",
    "keep renamed system",
    "keep system renamed khronos copy",
]
WITHOUT_LAYERS = ["close nvidia nvidia", "keep renamed nvidia", "keep nvidia renamed"]


@pytest.mark.parametrize(
    ("steps", "way_in"),
    [pytest.param(steps, "", id=steps) for steps in WITH_LAYERS + WITHOUT_LAYERS]
    + [
        pytest.param(steps, only_by("OPENCL_LAYERS"), id=f"{steps}, no preload")
        for steps in WITH_LAYERS
    ],
)
def test_every_loader_shows_the_slice(runner_under, environment, loaders, tmp_path, steps, way_in):
    then, *names = steps.split()
    folder, paths = loaders
    variables = f"OCL_ICD_VENDORS='{folder}/' LD_LIBRARY_PATH='{folder}'"
    files = " ".join(f"'{paths[name]}'" for name in names)
    command = f"env {variables} '{BUILD}/tests/own-loaders' {then} {files}"

    alone = run_alone(command, tmp_path / "alone", environment)
    gated = runner_under("defaults").run(f"{way_in} {command}", tmp_path / "gated")
    assert (alone.status, alone.output.split()) == (0, ["4"] * len(names))
    assert (gated.status, gated.output.split()) == (0, ["3"] * len(names))
