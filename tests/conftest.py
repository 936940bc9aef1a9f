"""Fixtures for every test that runs a client."""

import os

import pytest

from backends import CUDA, DRIVERS, OPENCL, POCL
from client import BUILD, Client
from clock import Clock
from project import Key, Project
from renderers import x_server
from window import MANAGER, Window


def pytest_addoption(parser):
    parser.addoption(
        "--project-delay",
        type=float,
        default=0,
        metavar="SECONDS",
        help="projects answer up to this late, which exposes a test that does not wait for them",
    )


@pytest.fixture(scope="session")
def environment():
    """PoCL with four units is the only device, and there is no desktop session."""
    (BUILD / "kernel-cache").mkdir(exist_ok=True)
    return {
        **os.environ,
        "DISPLAY": "",
        "DBUS_SESSION_BUS_ADDRESS": "unix:path=/dev/null",
        "DBUS_SYSTEM_BUS_ADDRESS": "unix:path=/dev/null",
        "OCL_ICD_VENDORS": "pocl.icd",
        "LD_LIBRARY_PATH": str(DRIVERS),
        "POCL_MAX_PTHREAD_COUNT": "4",
        # PoCL takes a second or more to compile a kernel, so all runs share what it has compiled.
        "POCL_CACHE_DIR": str(BUILD / "kernel-cache"),
    }


@pytest.fixture
def bare_client(tmp_path_factory, environment):
    """Its directory does not exist yet. Afterwards it must exit with 0 and leave no process.

    It is not in `tmp_path`, where apps could otherwise make no files.
    """
    client = Client(tmp_path_factory.mktemp("client") / "data dir", environment)
    yield client
    try:
        client.close()
    finally:
        print(client.log)


@pytest.fixture
def client(bare_client, request):
    """It fetches a project's files one by one, so tasks become ready in the order offered."""
    if not request.node.get_closest_marker("parallel_transfers"):
        bare_client.transfers = "<max_file_xfers_per_project>1</max_file_xfers_per_project>"
    bare_client.configure()
    bare_client.prefer()
    return bare_client


@pytest.fixture
def clock(client):
    return Clock(client)


@pytest.fixture
def boinccmd(client):
    program = BUILD / "stock/usr/bin/boinccmd"
    if not program.exists():
        pytest.skip("Debian's boinccmd is not unpacked; scripts/test does that")

    def run(*words):
        done = client.run_tool(program, *words)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture(params=[POCL, OPENCL, CUDA], ids=lambda backend: backend.name)
def backend(request, client):
    return request.param.use(client)


@pytest.fixture(scope="session")
def key(tmp_path_factory):
    return Key(tmp_path_factory.mktemp("keys") / "code.pem")


@pytest.fixture
def new_project(client, key, request):
    projects = []
    is_prompt = request.node.get_closest_marker("prompt_projects")
    delay = 0 if is_prompt else request.config.getoption("project_delay")

    def attach(name, attached=True, certificate=None):
        projects.append(Project(name, key, certificate))
        projects[-1].delay = delay
        if attached:
            client.attach(projects[-1])
        return projects[-1]

    yield attach
    for each in projects:
        each.close()


@pytest.fixture
def project(new_project):
    return new_project("alpha")


@pytest.fixture(scope="session")
def display():
    with x_server("2560x1600") as environment:
        yield environment


@pytest.fixture
def window(tmp_path, client, environment, display):
    """The manager, not yet started. Afterwards it must exit with 0, having printed nothing."""
    if not MANAGER.exists():
        pytest.skip("the manager is not built")
    window = Window(tmp_path / "home", environment | display)
    yield window
    window.close()
