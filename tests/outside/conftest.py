"""Fixtures for tests on drivers that are not this project's."""

import pytest

from backends import OUTSIDE, REAL_DRIVERS
from client import Client
from jobs import Runner
from project import Project

SETTINGS = {
    "defaults": lambda client: client.configure(),
    "no_limit": lambda client: client.limit(100),
    "limit": lambda client: client.limit(40),
}


@pytest.fixture(scope="session")
def environment(environment, tmp_path_factory):
    if not (OUTSIDE / "version").exists():
        pytest.skip("the outside drivers are not unpacked; scripts/unpack-outside does that")
    return environment | {"XDG_CACHE_HOME": str(tmp_path_factory.mktemp("cache"))}


@pytest.fixture
def client(client):
    """On a busy computer a task of low priority would look as if the gate held it."""
    client.quick_start += "<no_priority_change/>"
    client.configure()
    return client


@pytest.fixture(scope="module", params=REAL_DRIVERS, ids=lambda driver: driver.name)
def driver(request):
    return request.param


@pytest.fixture(scope="module")
def runner_under(driver, environment, key, tmp_path_factory):
    """Gives a running client for a name in SETTINGS. It serves all of a file's tests."""
    runners = {}

    def runner(setting):
        if setting not in runners:
            client = Client(tmp_path_factory.mktemp(setting) / "data", environment)
            client.quick_start += "<no_priority_change/>"
            driver.use(client)
            SETTINGS[setting](client)
            client.prefer()
            runners[setting] = Runner(client, Project("alpha", key))
        return runners[setting]

    yield runner
    for each in runners.values():
        each.client.close()
        each.project.close()


def pytest_collection_modifyitems(items):
    """One file takes as long as all the others. If it began last, one worker would stand idle."""
    items.sort(key=lambda item: item.path.name != "test_suites.py")
