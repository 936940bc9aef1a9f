"""Stock BOINC and real users' files name outside hosts, so their tests run with no way out.

The test project is a thread of the test's process, so the whole test has to move: each one that
needs `own_network` is run by a pytest of its own, in new namespaces. They all run at once, beside
this folder's other tests, as stock BOINC spends most of a test waiting for its own timers.
"""

import fcntl
import functools
import os
import re
import socket
import struct
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from stock import BOINC, Stock

# Set in an inner pytest only: the network namespace that it has left.
OUTER_NETWORK = "DIVVY_TEST_OUTER_NETWORK"
UNSHARE = ["unshare", "--net", "--mount", *(["--map-root-user"] if os.geteuid() else [])]
# Sockets with a path reach across network namespaces: an X server's, and the name resolvers'.
HIDE_SOCKETS = """set -e
    mkdir -p -m 1777 /tmp/.X11-unix
    for folder in /tmp/.X11-unix /run/nscd /run/systemd/resolve; do
        if [ -d $folder ]; then mount -t tmpfs none $folder; fi
    done
    exec "$@"
"""
ISOLATED = [*UNSHARE, "sh", "-c", HIDE_SOCKETS, "sh"]


def current_network():
    return os.readlink("/proc/self/ns/net")


def run_isolated(test):
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-B", "-m", "pytest", f"--basetemp={folder}/tests"]
        return subprocess.run(
            [*ISOLATED, *command, f"{test.path}::{test.name}"],
            env={**os.environ, OUTER_NETWORK: current_network()},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )


@functools.cache
def start_isolated(session):
    """The future outcome of each test, or of none where namespaces cannot be made."""
    tests = [item for item in session.items if isinstance(item, Isolated)]
    if not tests or subprocess.run([*ISOLATED, "true"]).returncode != 0:
        return {}
    pool = ThreadPoolExecutor(len(tests))
    return {test: pool.submit(run_isolated, test) for test in tests}


class Isolated(pytest.Item):
    """Stands for a test that another pytest runs."""

    def runtest(self):
        if not (outcomes := start_isolated(self.session)):
            pytest.skip("this user may not make network and mount namespaces")
        done = outcomes[self].result()
        if done.returncode != 0:
            pytest.fail(done.stdout, pytrace=False)
        if skipped := re.search(r"^SKIPPED .*?: (.*)", done.stdout, re.MULTILINE):
            pytest.skip(skipped[1])

    def reportinfo(self):
        return self.path, 0, self.name


@pytest.hookimpl(hookwrapper=True)
def pytest_pycollect_makeitem(collector):
    outcome = yield
    items = outcome.get_result()
    if OUTER_NETWORK in os.environ or not isinstance(items, list):
        return
    if any("own_network" in item.fixturenames for item in items):
        outcome.force_result([Isolated.from_parent(collector, name=item.name) for item in items])


def pytest_collection_modifyitems(items):
    """Within this folder, the tests that only wait for another pytest come last."""
    places = [i for i, item in enumerate(items) if item.path.parent == Path(__file__).parent]
    ordered = sorted((items[i] for i in places), key=lambda item: isinstance(item, Isolated))
    for place, item in zip(places, ordered, strict=True):
        items[place] = item


def pytest_runtest_setup(item):
    start_isolated(item.session)


@pytest.fixture(scope="session")
def own_network():
    """Only loopback is up, and no X server can be found."""
    assert current_network() != os.environ[OUTER_NETWORK]
    assert not any(Path("/tmp/.X11-unix").iterdir())
    set_interface_flags, up = 0x8914, 1
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, set_interface_flags, struct.pack("16sH22x", b"lo", up))


@pytest.fixture
def stock(own_network, client):
    """Debian's client, in the directory of `client`."""
    if not BOINC.exists():
        pytest.skip("Debian's boinc is not unpacked; scripts/test does that")
    stock = Stock(client)
    yield stock
    try:
        # Neither is done while the other has a process in the directory.
        if client.process and client.process.poll() is None:
            client.close()
        stock.close()
    finally:
        print(stock.log)
