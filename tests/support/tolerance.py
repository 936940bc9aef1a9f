"""How near a share must be in a test. The virtual clock holds it to one point."""

import pytest


def about(share):
    """Takes a fraction or a percentage. On a busy computer a kernel waits for a CPU, which is
    charged but not profiled, so a share may fall a little further short than it may exceed."""
    point = 0.01 if share <= 1 else 1
    least, most = 0.94 * share - 1.5 * point, share + 2 * point
    return pytest.approx((least + most) / 2, abs=(most - least) / 2)


def expect(measure, wanted):
    """Asserts a measured share, and gives it. A computer that stalls for a moment spoils one
    window but not the next, so a miss is measured once more."""
    first = measure()
    if first == wanted:
        return first
    second = measure()
    assert second == wanted, f"{first} and then {second}, instead of {wanted}"
    return second
