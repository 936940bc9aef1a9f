"""Waiting for what another process does."""

import time


def until(condition, seconds=60):
    """The condition's first true value. The limit only ends a test that has failed."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"still not so after {seconds} s")
        time.sleep(0.05)
    return value


def stays(value, seconds=1.5):
    """Whether the function gives the same after a while."""
    before = value()
    time.sleep(seconds)
    return value() == before
