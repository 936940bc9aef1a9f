"""The simulator under targets, games, hours and measured video memory."""

import pytest

from simulation import HOUR

DAYS = 10
EVENINGS = "<at_hour>18</at_hour><hours>6</hours><every_hours>24</every_hours>"
BUFFER = "<global_preferences><work_buf_min_days>1</work_buf_min_days></global_preferences>"


@pytest.fixture
def pc(scenario):
    return scenario("gaming_pc").write("global_prefs_override.xml", BUFFER)


def run(pc, settings=""):
    pc.write("cc_config.xml", f"<cc_config><gpu_partition>{settings}</gpu_partition></cc_config>")
    return pc.run(hours=24 * DAYS)


def use(percent, more=""):
    return f"<event><kind>other_use</kind><percent>{percent}</percent>{EVENINGS}{more}</event>"


@pytest.mark.parametrize(
    ("settings", "event", "part"),
    [
        ("<max_temperature>55</max_temperature>", "", 0.4),
        ("<max_watts>80</max_watts><max_temperature>70</max_temperature>", "", 0.3),
        ("<during><from>20</from><to>8</to><max_percent>10</max_percent></during>", "", 0.55),
        ("<during><from>20</from><to>8</to><max_percent>0</max_percent></during>", "", 0.5),
        ("<during><from>20</from><to>8</to><max_watts>60</max_watts></during>", "", 0.6),
        ("", use(90), 0.75),
        ("", use(20), 0.925),
        ("<yield_to_others>0</yield_to_others>", use(90), 1),
    ],
)
def test_the_work_done_and_the_work_on_hand_follow_the_usual_share(pc, settings, event, part):
    outcome = run(pc.add(event), settings)

    assert outcome["finished"] == pytest.approx(48 * DAYS * part, rel=0.02)
    assert (outcome["failed"], outcome["missed_deadlines"]) == (0, 0)
    assert outcome.project("A")["on_hand"] <= 48 * part * 1.5 + 2


def test_a_game_costs_no_checkpointed_work(pc):
    outcome = run(pc.add(use(90)))

    assert outcome["lost_seconds"] == 0
    assert outcome.running(20 * HOUR) == []


def test_tasks_that_take_more_than_is_stated_are_never_started_beyond_what_fits(pc):
    pc.replace("<gpus>1</gpus>", "<gpus>0.16</gpus><used_gpu_memory_mib>2500</used_gpu_memory_mib>")
    outcome = run(pc.add(use(10, "<gpu_memory_mib>4000</gpu_memory_mib>")))

    assert outcome["failed"] == 0
    assert [len(outcome.running(hour * HOUR + 1)) for hour in (5, 20, 29)] == [3, 1, 3]


def test_no_work_piles_up_while_nothing_fits(pc):
    pc.replace("<gpus>1</gpus>", "<gpus>1</gpus><used_gpu_memory_mib>6000</used_gpu_memory_mib>")
    outcome = run(pc.add(use(1, "<gpu_memory_mib>4000</gpu_memory_mib>")))

    assert outcome["finished"] == pytest.approx(48 * DAYS * 0.75, rel=0.02)
    assert outcome["missed_deadlines"] == 0
    assert outcome.project("A")["on_hand"] <= 48 * 1.5


def test_a_cpu_target_slows_cpu_tasks(pc):
    pc.replace("<gpus>1</gpus>", "")

    assert run(pc, "<max_cpu_temperature>65</max_cpu_temperature>")["finished"] == pytest.approx(
        4 * 48 * DAYS * 0.5, rel=0.02
    )


def test_a_target_without_figures_is_named_among_the_assumptions(pc):
    outcome = run(pc, "<during><days>Sun</days><max_fan_percent>30</max_fan_percent></during>")

    assert any("<max_fan_percent> never limits it" in each for each in outcome["assumptions"])
