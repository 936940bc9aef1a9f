"""Each folder here is a data directory for `divvycmd simulate`."""

import pytest

from simulation import Scenario


@pytest.fixture
def scenario(tmp_path):
    return lambda name: Scenario(name, tmp_path)
