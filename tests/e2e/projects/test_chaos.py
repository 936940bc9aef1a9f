"""A fault stays its own size. tests/bench/chaos_rate.py compares the throughput too."""

import pytest

from chaos import chaos

pytestmark = pytest.mark.parallel_transfers


def test_healthy_projects_lose_nothing_beside_one_that_misbehaves(client, key):
    faults, rate = chaos(client, key, seed=1, seconds=18)
    assert faults == {}
    assert rate > 0
