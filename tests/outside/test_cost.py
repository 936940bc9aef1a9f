"""What the gate adds to a program's calls, as a layer between it and the driver counts them."""

from jobs import CASES, OBSERVED, OBSERVER, counts_seen, run_alone


def test_short_launches_get_few_events_and_flushes_without_a_limit(
    driver, runner_under, environment, tmp_path
):
    command = f"OBSERVER_LOG=seen '{CASES}' steady microseconds=1 batch=16384 seconds=0"
    run_alone(
        f"OPENCL_LAYERS='{OBSERVER}' {command}",
        tmp_path / "alone",
        environment | driver.environment,
    )
    outcome = runner_under("no_limit").run(f"{OBSERVED} {command}", tmp_path / "gated", seconds=60)

    assert (outcome.status, "On a GPU" in outcome.errors) == (0, True)
    alone, gated = counts_seen(tmp_path / "alone"), counts_seen(tmp_path / "gated")
    print(gated)
    [(kernels, launches)] = alone.items()
    assert launches == gated[kernels] == 16384
    # The gate must follow the work somehow, so nothing at all would mean that the count is wrong.
    assert 0 < gated.get("events", 0) + gated.get("flushes", 0) < 200
