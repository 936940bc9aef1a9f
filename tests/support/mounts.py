"""Showing one process a file or folder of the test's in place of the system's."""

import subprocess

import pytest

UNSHARE = ["unshare", "--map-root-user", "--mount", "sh", "-ec"]


def in_own_namespace(script, argument):
    """A command that runs the script, with `argument` as $0, and then the words after it."""
    if subprocess.run([*UNSHARE, "mount -t tmpfs none /tmp"]).returncode != 0:
        pytest.skip("this user may not mount in a namespace")
    return [*UNSHARE, f'{script}; exec "$@"', argument]


def with_mounted(source, target):
    """A command under which only the client sees `source` at `target`."""
    command = [*in_own_namespace('mount --bind "$0" "$1"; shift', source), target]
    if subprocess.run([*command, "true"]).returncode != 0:
        pytest.skip(f"this user may not mount on {target} in a namespace")
    return command
