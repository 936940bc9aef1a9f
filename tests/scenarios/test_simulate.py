"""The command itself: what it reads, says and writes."""

import json
import shutil
from xml.etree import ElementTree

import pytest

from simulation import HOUR, SCENARIOS

SHARED = SCENARIOS.parents[2] / "shared"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_report_says_that_it_is_simulated_and_names_each_figure(scenario):
    text = scenario("mixing").call().stdout

    assert text.startswith("Simulated")
    for heading in ("Share error", "Idle", "Mixed", "Lost work", "Missed", "Credit"):
        assert heading in text


def test_a_run_is_repeatable_and_changes_nothing_in_the_directory(scenario):
    host = scenario("ordinary")
    before = contents(host.dir)

    assert host.run(hours=72) == host.run(hours=72)
    assert contents(host.dir) == before


def test_the_timeline_is_svg_in_which_names_stay_text(scenario, tmp_path):
    host = scenario("mixing").replace("<name>POEM<", "<name>&lt;b&gt; &amp; co<")
    host.run("--svg", tmp_path / "a day.svg", hours=24)

    picture = ElementTree.parse(tmp_path / "a day.svg").getroot()
    assert picture.tag == "{http://www.w3.org/2000/svg}svg"
    assert "<b> & co" in "".join(picture.itertext())


def test_a_mistake_names_its_file_and_line(scenario):
    done = scenario("capped_app").replace("<cpus>4", "<cpus>four").call()

    assert (done.returncode, done.stdout) == (1, "")
    assert "divvy_simulation.xml:3: <cpus>" in done.stderr


def test_a_misspelt_element_is_a_warning_with_the_likely_fix(scenario):
    done = scenario("capped_app").replace("minutes>", "minuts>").call("--days", "1")

    assert done.returncode == 0
    assert "divvy_simulation.xml:10: " in done.stderr
    assert "did you mean <minutes>?" in done.stderr


def test_a_rule_for_an_unknown_app_is_warned_of_once(scenario):
    rules = "projects/a.example/app_config.xml"
    done = scenario("capped_app").replace("capped", "caped", rules).call("--days", "1")

    assert done.stderr.count(f"{rules}:") == 1


def test_another_file_may_describe_the_host(scenario):
    outcome = scenario("capped_app").run(
        "--with", SCENARIOS / "mixing/divvy_simulation.xml", hours=1
    )

    assert [each["name"] for each in outcome["projects"]] == ["POEM", "Einstein", "SAT"]


def test_switching_off_loses_the_work_since_the_last_checkpoint(scenario):
    host = scenario("capped_app")
    host.replace("<queued>", "<checkpoint_seconds>3600</checkpoint_seconds><queued>")
    outcome = host.add("<event><kind>off</kind><at_hour>1.5</at_hour><hours>1</hours></event>").run(
        hours=6
    )

    assert outcome.running(2 * HOUR) == []
    assert outcome["lost_seconds"] == pytest.approx(HOUR / 2, abs=5)


def test_deadlines_that_cannot_be_met_are_counted(scenario):
    host = scenario("capped_app").replace("<queued>", "<sent>0</sent><queued>")
    outcome = host.replace("<queued>", "<deadline_days>1.1</deadline_days><queued>").run(hours=48)

    assert outcome["missed_deadlines"] == 4


@pytest.mark.skipif(not SHARED.exists(), reason="the real files in ../shared are absent")
@pytest.mark.parametrize(
    "name", ["corpus/client_state/33-two-projects-running.xml", "captures/datadir/client_state.xml"]
)
def test_a_state_file_of_stock_boincs_is_enough(scenario, name):
    host = scenario("video_memory")
    (host.dir / "divvy_simulation.xml").unlink()
    shutil.copy(SHARED / name, host.dir / "client_state.xml")
    done = host.call("--json", "--days", "3")

    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["finished"] > 0
