"""The gate on the test drivers, when they behave as one real driver or another does."""

import signal
import subprocess
import time
from dataclasses import replace

import pytest

from backends import CUDA, OPENCL
from client import FINISH, SCRATCH
from driver_counts import busy_seconds, coming_share, counts
from kernel_log import spans
from tolerance import about, expect
from waiting import until

BOTH = pytest.mark.parametrize("gpu", [OPENCL, CUDA], ids=["opencl", "cuda"])


def named(platform):
    return replace(OPENCL, environment=OPENCL.environment | {"TEST_PLATFORM": platform})


NVIDIA = named("NVIDIA CUDA")

# See simulated_work.h for what each means.
DRIVERS = pytest.mark.parametrize(
    ("gpu", "quirks"),
    [
        pytest.param(OPENCL, "holds_work,flush_drains", id="rocm"),
        pytest.param(named("rusticl"), "holds_work,callbacks_in_line", id="rusticl"),
        pytest.param(named("Clover"), "holds_work,computes_in_flush", id="clover"),
        pytest.param(named("Intel(R) OpenCL"), "calls_it_submitted,computes_in_wait", id="intel"),
        pytest.param(NVIDIA, "", id="nvidia"),
        pytest.param(NVIDIA, "holds_work", id="nvidia if it held work"),
        pytest.param(OPENCL, "computes_in_enqueue", id="synchronous"),
        pytest.param(OPENCL, "sleeps_in_wait", id="pocl"),
        pytest.param(CUDA, "holds_work,flush_drains", id="cuda on windows"),
    ],
)

WAYS_TO_WAIT = {
    "opencl": [
        "events=0",
        "wait=event",
        "wait=event overlap=3000 flush=0",
        "wait=read events=0",
        "wait=poll",
        "wait=callback",
        "wait=user_event",
        "wait=user_event batch=1100 iterations=20",
        "threads=3",
    ],
    "cuda": [
        "wait=stream",
        "wait=event stream=own",
        "wait=context stream=own",
        "wait=read",
        "threads=3 stream=per_thread",
    ],
}


def start(client, project, gpu, script, percent=100, quirks=""):
    """The script's `load` runs the load, and counts in the file of its first argument."""
    load = f"""load() {{
        name=$1; shift
        TEST_QUIRKS={quirks} TEST_COUNTS={SCRATCH}/$name '{gpu.program}' "$@"
    }}"""
    gpu.use(client).offer(project, f"{load}; {script} && {FINISH}").task("t")
    client.limit(percent)
    client.start("--no_priority_change")


def run_alone(client, gpu, quirks, arguments):
    gpu.use(client)
    return subprocess.run(
        [gpu.program, *arguments.split()],
        cwd=client.scratch,
        env=client.environment | {"TEST_QUIRKS": quirks},
        capture_output=True,
        text=True,
        check=True,
    ).stdout


@DRIVERS
@pytest.mark.parametrize("percent", [100, 50])
def test_every_way_of_waiting_ends_with_all_work_done(client, project, gpu, quirks, percent):
    common = "batches=3 batch=20 iterations=1000"
    ways = WAYS_TO_WAIT[gpu.name]
    script = " && ".join(
        f"(unset LD_PRELOAD OPENCL_LAYERS; load alone{i} {common} {way}) && "
        f"load gated{i} {common} {way}"
        for i, way in enumerate(ways)
    )
    start(client, project, gpu, script, percent, quirks)

    report = project.report("t")
    assert report["exit_status"] == "0", report["stderr_out"]
    for i, way in enumerate(ways):
        alone, gated = (counts(client.scratch / f"{side}{i}") for side in ("alone", "gated"))
        assert (gated.commands, gated.work) == (alone.commands, alone.work), way
    assert "was stopped" not in client.log


@pytest.mark.alone
@DRIVERS
def test_the_limit_holds_and_is_shown(client, project, gpu, quirks):
    start(client, project, gpu, "load counts events=0 batch=50 iterations=1000", 40, quirks)

    expect(lambda: coming_share(client.scratch / "counts", 3), about(0.4))
    assert client.gpus()[0]["slices"][0]["measured_percent"] == about(40)


@BOTH
@pytest.mark.parametrize("quirks", ["", "holds_work,flush_drains"])
def test_few_events_and_flushes_are_added_without_a_limit(client, project, gpu, quirks):
    script = "load counts events=0 batches=1 batch=16384 iterations=5"
    start(client, project, gpu, script, quirks=quirks)

    assert project.report("t")["exit_status"] == "0"
    seen = counts(client.scratch / "counts")
    assert seen.commands >= 16384
    assert seen.events + seen.flushes < 200, seen


@pytest.mark.parametrize("percent", [100, 50])
def test_nvidias_queues_get_no_call_from_a_second_thread(client, project, percent):
    ways = ["events=0", "wait=poll", "events=0 overlap=80000", "wait=event overlap=80000"]
    script = " && ".join(f"load counts batches=4 batch=20 iterations=500 {way}" for way in ways)
    start(client, project, NVIDIA, script, percent)

    assert project.report("t")["exit_status"] == "0"
    seen = counts(client.scratch / "counts")
    assert (seen.commands, seen.foreign_calls) == (320, 0)


@pytest.mark.alone
@pytest.mark.parametrize("way", ["wait=poll", "events=0 overlap=8000"])
def test_work_that_is_left_in_flight_on_nvidias_driver_keeps_to_the_limit(client, project, way):
    """Every third batch takes four times as long, and no argument shows that."""
    load = f"load counts hidden=1 batch=8 iterations=500 vary=4 period=3 {way}"
    start(client, project, NVIDIA, load, percent=30)

    expect(lambda: coming_share(client.scratch / "counts", 3), about(0.3))


@pytest.mark.parametrize(
    "way",
    [
        "wait=poll",
        "wait=poll tail=1",
        "wait=event tail=1",
        "wait=poll ordered=0",
        "events=0 overlap=300000",
        "wait=read events=0 overlap=300000",
    ],
)
def test_a_hang_is_seen_on_nvidias_driver_all_the_same(client, project, way):
    """The kernel's length is hidden, so it looks like the short ones before it."""
    load = f"'{NVIDIA.program}' hidden=1 batch=20 iterations=50 once=-1 {way}"
    NVIDIA.use(client).offer(project, load).task("t")
    client.limit(100, "<hang_seconds>2</hang_seconds>")

    client.start().await_log("t was stopped")


@BOTH
def test_no_launch_is_held_without_a_limit(client, project, gpu):
    logs = f"log={SCRATCH}/kernels rounds={SCRATCH}/rounds"
    start(client, project, gpu, f"load counts batches=2 batch=100 iterations=10000 {logs}")

    assert project.report("t")["exit_status"] == "0"
    kernels = spans(client.scratch / "kernels")
    queued = [each[1] for each in spans(client.scratch / "rounds")]
    assert queued[0] < kernels[50][0]
    assert queued[1] < kernels[150][0]


@pytest.mark.alone
@BOTH
@pytest.mark.parametrize(
    "arguments",
    [
        "work=fills iterations=2000",
        "work=fills iterations=100 batch=500",
        "work=copies iterations=200 batch=100",
    ],
)
def test_fills_and_copies_are_limited_and_shown(client, project, gpu, arguments):
    start(client, project, gpu, f"load counts events=0 {arguments}", percent=25)

    expect(lambda: coming_share(client.scratch / "counts", 3), about(0.25))
    assert client.gpus()[0]["slices"][0]["measured_percent"] == about(25)


def test_a_driver_that_holds_work_starts_it_at_the_wait(client):
    run_alone(client, CUDA, "holds_work", "batches=1 overlap=50000 rounds=rounds")

    [(_, queued, *_)] = spans(client.scratch / "rounds")
    assert spans(client.scratch / "kernels")[0][0] >= queued + 0.05


@pytest.mark.parametrize("quirks", ["computes_in_enqueue", "holds_work,computes_in_flush"])
def test_a_driver_that_computes_in_a_call_returns_with_the_work_done(client, quirks):
    run_alone(client, OPENCL, quirks, "batches=1 overlap=1 rounds=rounds")

    [(_, queued, *_)] = spans(client.scratch / "rounds")
    assert spans(client.scratch / "kernels")[-1][1] <= queued


def test_a_driver_that_computes_in_the_launch_is_busy_until_its_thread_runs_again(client):
    OPENCL.use(client)
    path = client.scratch / "counts"
    began = time.monotonic()
    with subprocess.Popen(
        [OPENCL.program, "batches=1", "batch=1", "iterations=1000000"],
        cwd=client.scratch,
        env=client.environment | {"TEST_QUIRKS": "computes_in_enqueue", "TEST_COUNTS": str(path)},
    ) as load:
        until(lambda: counts(path).commands)
        time.sleep(0.1)
        load.send_signal(signal.SIGSTOP)
        time.sleep(1.5)
        load.send_signal(signal.SIGCONT)

    assert counts(path).work == 1e9
    assert 1.5 < busy_seconds(path) < time.monotonic() - began


def test_a_flush_that_drains_leaves_the_gpu_idle(client):
    run_alone(client, OPENCL, "flush_drains", "batches=2 batch=1 iterations=200000 overlap=1")

    (_, end), (start, _) = spans(client.scratch / "kernels")
    assert start - end >= 0.00018


def test_a_driver_that_computes_in_the_wait_is_slower_when_polled(client):
    run_alone(client, OPENCL, "computes_in_wait", "batches=1 batch=1 wait=poll")

    [(start, end)] = spans(client.scratch / "kernels")
    assert end - start == pytest.approx(0.01, rel=0.01)


@pytest.mark.parametrize(
    ("quirks", "said"),
    [("", "event 0, wait -36, event 0"), ("out_of_resources", "event -5, wait -5, event -5")],
)
def test_the_app_is_told_of_a_bad_address_as_without_the_gate(client, project, quirks, said):
    assert run_alone(client, OPENCL, quirks, "faulty=1") == f"{said}\n"
    start(client, project, OPENCL, f"load counts faulty=1 >> {SCRATCH}/said", quirks=quirks)

    told = client.scratch / "said"
    until(lambda: told.exists() and "\n" in told.read_text())
    assert told.read_text().splitlines()[0] == said
