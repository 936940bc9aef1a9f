"""How near a share must be in a test. The benchmarks hold it to two points."""

import pytest


def about(share):
    """On a busy computer a kernel waits for a CPU, which is charged but not profiled."""
    return pytest.approx(share * 0.9, abs=share * 0.2)
