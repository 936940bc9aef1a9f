"""Thirty days of whole hosts."""

import pytest

from random_hosts import simulate_host


def with_equal_shares(host):
    for share in (10000, 200):
        host.replace(f"<resource_share>{share}<", "<resource_share>100<")
    return host


@pytest.mark.parametrize("shares", [lambda host: host, with_equal_shares], ids=["own", "equal"])
def test_two_apps_that_ruin_each_other_take_turns_and_get_their_shares(scenario, shares):
    outcome = shares(scenario("mixing")).run()

    [gpu] = outcome.gpus()
    assert gpu["mixed_percent"] == 0
    assert all(len({run["app"] for run in each}) <= 1 for each in outcome.moments(gpu["id"]))
    assert gpu["idle_percent"] < 1
    assert (outcome["missed_deadlines"], outcome["failed"]) == (0, 0)
    assert outcome["lost_seconds"] == 0
    for name in ("POEM", "Einstein"):
        assert abs(outcome.project(name)["share_error_percent"]) < 10


@pytest.mark.parametrize(
    ("shares", "part"), [(lambda host: host, 200 / 10200), (with_equal_shares, 0.5)]
)
def test_the_runs_themselves_bear_those_shares_out(scenario, shares, part):
    runs = shares(scenario("mixing")).run()["runs"]

    poem, einstein = (
        sum(run["end"] - run["start"] for run in runs if run["app"] == app) / batch
        for app, batch in (("poem", 3), ("einstein", 2))
    )
    assert einstein / (poem + einstein) == pytest.approx(part, rel=0.1)


@pytest.mark.parametrize("shares", [lambda host: host, with_equal_shares], ids=["own", "equal"])
def test_mixing_them_earns_less(scenario, shares):
    host = shares(scenario("mixing"))
    turns, mixed = host.run(), host.run("--sharing", "mixed")

    print("Simulated credit an hour:", turns["credit_per_hour"], "and", mixed["credit_per_hour"])
    assert mixed.gpus()[0]["mixed_percent"] > 0
    assert mixed["credit_per_hour"] < turns["credit_per_hour"]


def test_an_ordinary_host_with_outages_and_wrong_estimates_is_busy_and_in_time(scenario):
    outcome = scenario("ordinary").run()

    assert (outcome["missed_deadlines"], outcome["failed"]) == (0, 0)
    assert all(device["idle_percent"] < 1 for device in outcome["devices"])
    assert outcome.project("Reserve")["finished"] == 0


def test_its_projects_get_their_shares_if_they_always_have_work(scenario):
    outcome = scenario("ordinary").replace("<at_hour>100<", "<at_hour>1000<").run()

    assert outcome["worst_share_error_percent"] < 10


def test_a_buffer_longer_than_the_deadlines_costs_no_deadline_and_no_share(scenario):
    outcome = scenario("long_buffer").run()

    assert outcome["missed_deadlines"] == 0
    assert outcome["worst_share_error_percent"] < 10
    assert outcome["devices"][0]["idle_percent"] < 1
    assert all(project["on_hand"] > 16 for project in outcome["projects"])


# These hosts are hard: they have wide tasks, a buffer longer than the deadlines, a nightly pause
# that is not yet known, or a batch that could be topped up for ever.
@pytest.mark.parametrize("seed", [6, 8, 43, 59, 63, 76, 238, 311, 404])
def test_a_random_host_is_in_time_and_keeps_to_its_shares(seed):
    outcome = simulate_host(seed)

    assert outcome["missed_deadlines"] == 0
    assert outcome["worst_share_error_percent"] < 15
