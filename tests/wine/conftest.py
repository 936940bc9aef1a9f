"""Here `client` is divvy.exe under Wine."""

import pytest

from wine import WINDOWS, WindowsClient, wine_prefix


@pytest.fixture(scope="session")
def wine(tmp_path_factory):
    if not (WINDOWS / "bin/divvy.exe").exists():
        pytest.skip("the Windows programs are not built; win_build/test does that")
    with wine_prefix(tmp_path_factory.mktemp("prefix")) as wine:
        yield wine


@pytest.fixture
def bare_client(tmp_path, wine):
    client = WindowsClient(tmp_path / "data é dir", wine)
    yield client
    try:
        client.close()
    finally:
        print(client.log)
