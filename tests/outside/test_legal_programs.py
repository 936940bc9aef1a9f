"""Under the gate a program ends, and prints what it prints alone: answers and error codes."""

import pytest

from jobs import CASES, run_alone

# See tests/outside/programs for what each does.
MODES = [
    "wait_on_another_queue",
    "one_behind_user_event",
    "many_behind_user_event",
    "each_behind_its_own",
    "copy_of_a_waiting_queue",
    "held_by_marker",
    "held_by_barrier",
    "held_by_write",
    "chain_across_queues",
    "completed_in_reverse",
    "wait_for_earlier_command",
    "out_of_order",
    "failed_user_event",
    "completed_by_another_thread",
    "large_copies_behind_user_event",
    "callback_enqueues",
    "chain_of_callbacks",
    "callback_completes_user_event",
    "flush_and_poll",
    "threads_with_own_queues",
    "threads_with_one_queue",
    "release_with_work_in_flight",
    "finish_after_a_pause",
    "retained_queue",
    "released_buffer_is_freed",
    "contexts_in_turn",
    "exit_with_a_command_waiting",
    "events_are_the_commands_own",
    "bad_copies",
    "bad_launches",
    "bad_wait_lists",
    "bad_waits",
    "bad_devices",
]
FAILS_ALONE = {
    ("rusticl", "out_of_order"): "rusticl has no queues that are out of order",
    ("clover", "out_of_order"): "clover runs every queue in order",
    ("pocl", "bad_wait_lists"): "PoCL crashes on them",
}


@pytest.mark.parametrize("mode", MODES)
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
