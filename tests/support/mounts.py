"""Showing one process a file or folder of the test's in place of the system's."""

import subprocess

import pytest


def with_mounted(source, target):
    """A command under which only the client sees `source` at `target`."""
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    command += ['mount --bind "$0" "$1" && shift && exec "$@"', source, target]
    if subprocess.run([*command, "true"]).returncode != 0:
        pytest.skip(f"this user may not mount on {target} in a namespace")
    return command
