"""Under the gate a program ends, and prints what it prints alone: answers and error codes."""

import pytest

from jobs import CASES, LEGAL_MODES, run_alone

FAILS_ALONE = {
    ("rusticl", "out_of_order"): "rusticl has no queues that are out of order",
    ("clover", "out_of_order"): "clover runs every queue in order",
    ("pocl", "bad_wait_lists"): "PoCL crashes on them",
}


@pytest.mark.parametrize("mode", LEGAL_MODES)
def test_a_program_does_what_it_does_alone(driver, runner_under, environment, tmp_path, mode):
    if reason := FAILS_ALONE.get((driver.name, mode)):
        pytest.skip(reason)
    command = f"'{CASES}' {mode}"
    alone = run_alone(command, tmp_path / "alone", environment | driver.environment)
    assert (alone.status, "On a CPU" in alone.errors) == (0, True), alone

    gated = {
        setting: runner_under(setting).run(command, tmp_path / setting, seconds=15)
        for setting in ("defaults", "no_limit", "limit")
    }
    assert gated == dict.fromkeys(gated, alone)
    assert all("On a GPU" in each.errors for each in gated.values())


def test_no_thread_is_made_to_flush_a_queue_that_another_is_using(driver, runner_under, tmp_path):
    if driver.name != "clover":
        pytest.skip("only clover is not thread-safe")
    command = f"'{CASES}' many_short_threads"
    outcome = runner_under("no_limit").run(command, tmp_path / "threads", seconds=120)
    assert (outcome.status, outcome.output.startswith("answer")) == (0, True), outcome


def test_nor_one_that_it_shares_with_another(driver, runner_under, tmp_path):
    if driver.name != "clover":
        pytest.skip("only clover is not thread-safe")
    command = f"'{CASES}' threads_with_one_queue"
    outcomes = [
        runner_under("no_limit").run(command, tmp_path / str(n), seconds=15) for n in range(30)
    ]
    assert [outcome for outcome in outcomes if outcome.status != 0] == []
