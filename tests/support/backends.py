"""The GPUs that the gate is tested on, each with a program that keeps it busy."""

import os
import platform
from dataclasses import dataclass, field
from pathlib import Path

from client import BUILD, OPENCL_LOAD

DRIVERS = BUILD / "tests/drivers"
CUDA_LOAD = BUILD / "tests/cuda-load"
# What scripts/unpack-outside has unpacked.
OUTSIDE = BUILD / "outside"
MESA = OUTSIDE / f"mesa/usr/lib/{platform.machine()}-linux-gnu"


@dataclass
class Backend:
    name: str
    program: Path
    gpu_type: str
    environment: dict = field(default_factory=dict)

    def use(self, client):
        """Makes this the client's GPU."""
        client.environment |= self.environment
        client.environment["TEST_GPU_STATE"] = str(client.scratch / "simulated-gpu")
        return self

    def offer(self, project, program=None, name="app", gpus=1):
        return project.app(program or self.program, name, gpus, gpu_type=self.gpu_type)


def simulated_opencl(cards="g", buses=""):
    """See opencl_driver.cpp for the letters."""
    gpu_type = {"i": "intel_gpu", "n": "NVIDIA"}.get(cards[:1], "ATI")
    driver = str(DRIVERS / "libopencl_driver.so")
    environment = {"OCL_ICD_VENDORS": driver, "TEST_GPUS": cards, "TEST_BUSES": buses}
    return Backend("opencl", OPENCL_LOAD, gpu_type, environment)


def simulated_cuda(cards=1, with_opencl=False):
    environment = simulated_opencl("n" * cards if with_opencl else "").environment | {
        "TEST_CUDA_GPUS": str(cards),
        "PATH": f"{Path(__file__).parent / 'bin'}:{os.environ['PATH']}",
    }
    return Backend("cuda", CUDA_LOAD, "NVIDIA", environment)


POCL = Backend("pocl", OPENCL_LOAD, "ATI")
OPENCL = simulated_opencl()
CUDA = simulated_cuda()

# Drivers that compute on the CPU, as PoCL does. llvmpipe, which is under both of Mesa's, ends any
# loop after 65,535 turns, so a longer kernel needs more work-groups there.
RUSTICL = Backend(
    "rusticl",
    OPENCL_LOAD,
    "ATI",
    {
        "OCL_ICD_VENDORS": str(MESA / "libRusticlOpenCL.so.1"),
        "RUSTICL_ENABLE": "llvmpipe",
        "LP_CL": "1",
    },
)
CLOVER = Backend(
    "clover",
    OPENCL_LOAD,
    "ATI",
    {
        "OCL_ICD_VENDORS": str(MESA / "libMesaOpenCL.so.1"),
        "GALLIUM_PIPE_SEARCH_DIR": str(MESA / "gallium-pipe"),
        "LP_CL": "1",
    },
)
# Its folder also has Khronos' loader, which so takes the place of Debian's.
INTEL = Backend(
    "intel",
    OPENCL_LOAD,
    "ATI",
    {"OCL_ICD_VENDORS": f"{OUTSIDE}/intel/", "LD_LIBRARY_PATH": f"{OUTSIDE}/intel:{DRIVERS}"},
)
REAL_DRIVERS = [POCL, RUSTICL, CLOVER, INTEL]
