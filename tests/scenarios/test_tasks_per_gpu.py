"""What more tasks on one card gain, and <gpu_usage>auto."""

import pytest

from simulation import HOUR

HOST = """<simulation><cpus>8</cpus><gpu><type>ATI</type></gpu>
<project><url>https://poem.example/</url><app><name>poem</name><gpus>1</gpus><minutes>30</minutes>
{}</app></project></simulation>"""


@pytest.fixture
def run(scenario):
    host = scenario("mixing")

    def run_with(usage, app="", days=5):
        settings = f"<reserve_compute_units>0</reserve_compute_units><gpu_usage>{usage}</gpu_usage>"
        host.write(
            "cc_config.xml", f"<cc_config><gpu_partition>{settings}</gpu_partition></cc_config>"
        )
        return host.write("divvy_simulation.xml", HOST.format(app)).run(hours=24 * days)

    return run_with


@pytest.mark.parametrize(
    ("app", "gain"), [("", 1), ("<busy_percent>40</busy_percent>", 2.5)], ids=["busy", "idling"]
)
def test_ten_tasks_at_once_gain_only_the_time_that_one_leaves_idle(run, app, gain):
    ratio = run(0.1, app)["credit_per_hour"] / run(1, app)["credit_per_hour"]

    assert ratio == pytest.approx(gain, rel=0.05)


@pytest.mark.parametrize(("busy", "count"), [(100, 1), (60, 2), (27, 4)])
def test_auto_comes_to_as_many_tasks_as_fill_the_card(run, busy, count):
    outcome = run("auto", f"<busy_percent>{busy}</busy_percent><spread_percent>20</spread_percent>")

    assert len(outcome.running(100 * HOUR)) == count
    assert (outcome["failed"], outcome["missed_deadlines"], outcome["lost_seconds"]) == (0, 0, 0)


@pytest.mark.parametrize("deadline_days", [0.03, 0.05, 0.1, 0.5])
def test_no_trial_misses_a_deadline(run, deadline_days):
    app = f"<busy_percent>85</busy_percent><deadline_days>{deadline_days}</deadline_days>"

    assert run("auto", app)["missed_deadlines"] <= run(1, app)["missed_deadlines"]
