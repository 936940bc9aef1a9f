"""Programs that draw frames, and what their logs say."""

import contextlib
import subprocess

from client import BUILD
from kernel_log import spans

GL_RENDERER = BUILD / "tests/gl-renderer"
VULKAN_RENDERER = BUILD / "tests/vulkan-renderer"


@contextlib.contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextlib.contextmanager
def x_server(size="320x320"):
    """Gives the environment that leads to a display of its own, and to Mesa's software drivers."""
    command = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", f"{size}x24"]
    command += ["-noreset", "-dpi", "96"]
    with running(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        yield {
            "DISPLAY": ":" + server.stdout.readline().strip(),
            "LIBGL_ALWAYS_SOFTWARE": "1",
            "VK_LOADER_DRIVERS_SELECT": "*lvp*",
            "__EGL_VENDOR_LIBRARY_FILENAMES": "/usr/share/glvnd/egl_vendor.d/50_mesa.json",
        }


def under_divvy_run(client, *command):
    return [BUILD / "bin/divvy-run", "--port", str(client.port), *command]


def frames(log, start=0):
    """When each frame after `start` began and ended."""
    return [(began, ended) for began, ended, _ in spans(log) if began >= start]
