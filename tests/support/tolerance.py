"""How near a share must be in a test. The virtual clock holds it to one point."""

import pytest


def about(share):
    """Takes a fraction or a percentage. On a busy computer a kernel waits for a CPU, which is
    charged but not profiled, so a share may fall a little further short than it may exceed."""
    point = 0.01 if share <= 1 else 1
    least, most = 0.94 * share - 1.5 * point, share + 2 * point
    return pytest.approx((least + most) / 2, abs=(most - least) / 2)
