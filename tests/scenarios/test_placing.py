"""Faults in placing tasks that BOINC's users have reported, and others of the same kinds."""

from collections import Counter

import pytest

from simulation import HOUR

CARDS = FIRST, SECOND = "0000:01:00.0", "0000:02:00.0"


def apps_of(runs):
    return Counter(run["app"] for run in runs)


def most_cpus(outcome, widths):
    return max(sum(widths[run["app"]] for run in moment) for moment in outcome.moments())


def test_a_wide_task_never_passes_the_cpu_limit_and_is_in_time(scenario):
    outcome = scenario("wide_task").run(hours=48)

    assert most_cpus(outcome, {"narrow": 1, "wide": 4}) == 4
    assert "finished" in [run["outcome"] for run in outcome["runs"] if run["app"] == "wide"]
    assert outcome["missed_deadlines"] == 0


@pytest.mark.parametrize("width", [2, 3, 4])
def test_wide_and_narrow_tasks_of_two_projects_keep_the_limit_and_their_shares(scenario, width):
    other = f"""<project><url>https://b.example/</url><name>B</name>
        <app><name>other</name><cpus>{width}</cpus></app></project>"""
    outcome = scenario("wide_task").add(other).run(hours=20 * 24)

    assert most_cpus(outcome, {"narrow": 1, "wide": 4, "other": width}) == 4
    assert outcome["worst_share_error_percent"] < 10
    assert outcome["missed_deadlines"] == 0


def test_a_project_is_held_to_its_cap_on_each_card(scenario):
    outcome = scenario("task_cap_per_card").run(hours=24)

    for card in CARDS:
        assert apps_of(outcome.running(HOUR / 2, card)) == {"a": 2, "b": 1}
        assert max(apps_of(moment)["b"] for moment in outcome.moments(card)) == 1
        assert max(map(len, outcome.moments(card))) == 3


def test_the_cap_holds_in_turns_too(scenario):
    outcome = scenario("task_cap_per_card").run("--sharing", "turns", hours=48)

    for card in CARDS:
        assert len(outcome.running(HOUR / 2, card)) == 3
        assert all(len(apps_of(moment)) <= 1 for moment in outcome.moments(card))
        assert all(apps_of(moment)["b"] <= 1 for moment in outcome.moments(card))
    assert outcome.project("B")["finished"] > 0


def test_an_apps_usage_may_differ_from_card_to_card(scenario):
    outcome = scenario("usage_per_card").run(hours=24)

    for hour in range(24):
        assert [len(outcome.running((hour + 0.5) * HOUR, card)) for card in CARDS] == [1, 2]


def test_only_as_many_tasks_run_as_video_memory_holds(scenario):
    outcome = scenario("video_memory").run(hours=3)

    assert len(outcome.running(HOUR / 2)) == max(map(len, outcome.moments())) == 2
    assert (outcome["finished"], outcome["failed"]) == (4, 0)


def test_unlike_cards_each_get_the_work_that_they_can_do(scenario):
    outcome = scenario("unlike_cards").run()

    def finished_on(card):
        runs = [run for run in outcome["runs"] if card in run["gpu_ids"]]
        return set(apps_of(run for run in runs if run["outcome"] == "finished"))

    assert finished_on(FIRST) == {"primes", "folds"}
    assert finished_on(SECOND) - {"primes"} == {"orbits"}
    assert (outcome["failed"], outcome["missed_deadlines"]) == (0, 0)
    assert all(gpu["idle_percent"] < 1 for gpu in outcome.gpus())


def test_the_need_for_double_precision_is_learned_from_one_batch(scenario):
    outcome = scenario("unlike_cards").run()

    tries = [run for run in outcome["runs"] if run["app"] == "orbits" and FIRST in run["gpu_ids"]]
    assert 1 <= len(tries) <= 2
