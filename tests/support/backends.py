"""The GPUs that the gate is tested on, each with a program that keeps it busy."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from client import BUILD, OPENCL_LOAD

DRIVERS = BUILD / "tests/drivers"
CUDA_LOAD = BUILD / "tests/cuda-load"


@dataclass
class Backend:
    name: str
    program: Path
    gpu_type: str
    environment: dict = field(default_factory=dict)

    def use(self, client):
        """Makes this the client's GPU."""
        client.environment |= self.environment
        client.environment["TEST_GPU_STATE"] = str(client.dir.parent / "simulated-gpu")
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
