"""The Windows programs, in a Wine prefix of their own."""

import contextlib
import os
import shutil
import subprocess
from pathlib import Path

from client import BUILD, Client
from renderers import x_server

WINDOWS = Path(os.environ.get("DIVVY_WINDOWS_BUILD", BUILD / "windows"))
WINDOWS_APP = WINDOWS / "tests/windows-app.exe"


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\")


def installer():
    [path] = WINDOWS.glob("divvy-*-setup.exe")
    return path


def await_reaping(process):
    """Wine lets a thread of a killed program linger for up to a second."""
    process.wait(timeout=3)


class Wine:
    def __init__(self, environment):
        self.environment = environment
        self.drive_c = Path(environment["WINEPREFIX"]) / "drive_c"
        self.profile = self.drive_c / "users" / environment["USER"]

    def run(self, *words, **options):
        options = {"env": self.environment, "timeout": 120, "encoding": "utf-8", **options}
        return subprocess.run(
            ["wine", *words], stdin=subprocess.DEVNULL, capture_output=True, **options
        )

    def output(self, *words, **options):
        done = self.run(*words, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    @contextlib.contextmanager
    def holding(self, program, *words):
        """Runs one of the programs that hold something, for as long as the context lasts."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        command = ["wine", WINDOWS / "tests" / program, *words]
        with subprocess.Popen(command, env=self.environment, **pipes) as holder:
            assert holder.stdout.readline().strip() == b"held"
            yield

    def value(self, key, name):
        """A value in the registry as text, or None."""
        lines = self.run("reg", "query", key, "/v", name, errors="replace").stdout.splitlines()
        return next((line.split("    ")[3] for line in lines if "    REG_" in line), None)

    def set_value(self, key, name, value):
        """Writes a text or a number to the registry."""
        kind = "REG_DWORD" if isinstance(value, int) else "REG_SZ"
        self.output("reg", "add", key, "/v", name, "/t", kind, "/d", str(value), "/f")


@contextlib.contextmanager
def wine_prefix(folder, user="volunteer"):
    """It has a display, and asks for no downloads."""
    with x_server("1280x900") as display:
        environment = os.environ | display
        environment |= {
            "WINEPREFIX": str(folder),
            "USER": user,
            "WINEDEBUG": "-all",
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe=",
            "LC_ALL": "C.UTF-8",
            # Wine's own OpenCL library would lead to this computer's drivers.
            "OCL_ICD_VENDORS": str(folder / "none"),
        }
        quietly = {"env": environment, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        subprocess.run(["wineserver", "--persistent"], check=True, **quietly)
        try:
            subprocess.run(["wine", "wineboot", "--init"], check=True, **quietly)
            subprocess.run(["wine", "winecfg", "-v", "win10"], check=True, **quietly)
            yield Wine(environment)
        finally:
            subprocess.run(["wineserver", "--kill"], **quietly)


@contextlib.contextmanager
def simulated_drivers(wine):
    """In the system's folder, where real ones are."""
    system = wine.drive_c / "windows/system32"
    wines_own = (system / "opencl.dll").rename(system / "opencl.kept")
    copies = [
        shutil.copy(WINDOWS / "tests/gate" / name, system / name.lower())
        for name in ("OpenCL.dll", "nvcuda.dll", "nvml.dll", "opencl_driver.dll")
    ]
    try:
        yield
    finally:
        for copy in copies:
            copy.unlink()
        wines_own.rename(system / "opencl.dll")


def one_nvidia_card(environment, folder):
    """The variables with which those drivers have one card, which both CUDA and OpenCL list."""
    return {
        "WINEDLLOVERRIDES": environment["WINEDLLOVERRIDES"] + ";opencl=n",
        "OCL_ICD_FILENAMES": "opencl_driver.dll",
        "TEST_GPU_STATE": windows_path(folder / "simulated-gpu"),
        "TEST_GPUS": "n",
        "TEST_CUDA_GPUS": "1",
    }


def pocl():
    """The variables that put PoCL behind Wine's own OpenCL library. A Windows process cannot set
    them for the Linux library."""
    (BUILD / "kernel-cache").mkdir(exist_ok=True)
    return {
        "OCL_ICD_VENDORS": "pocl.icd",
        "POCL_MAX_PTHREAD_COUNT": "4",
        "POCL_CACHE_DIR": str(BUILD / "kernel-cache"),
    }


class WindowsClient(Client):
    def __init__(self, folder, wine):
        super().__init__(folder, wine.environment)
        self.wine = wine
        self.programs = WINDOWS / "bin"

    def command(self, *flags):
        place = ["--dir", windows_path(self.dir), "--gui_rpc_port", str(self.port)]
        return ["wine", self.programs / "divvy.exe", *place, *flags]

    def stop(self, how=None):
        """With no signal, as a manager does it."""
        if how is not None:
            return super().stop(how)
        self.rpc("<quit/>")
        return self.process.wait(60)

    def divvycmd(self, *words):
        command = [self.programs / "divvycmd.exe", "--host", f"127.0.0.1:{self.port}", *words]
        return self.wine.output(*command, cwd=self.dir, env=self.environment)
