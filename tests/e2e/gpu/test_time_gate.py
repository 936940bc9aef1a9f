"""Limits in time, judged by the driver's own times for each kernel, under OpenCL and CUDA alike."""

import os
import signal
import statistics
import subprocess
import time

import pytest

from backends import CUDA, OPENCL, POCL, simulated_cuda
from client import BUILD, FINISH, OPENCL_LOAD
from kernel_log import next_shares, overlap, spans
from processes import cpu_seconds, units_used
from tolerance import about, expect
from waiting import until


def kernels(client, task="t"):
    return client.slot(task) / "kernels"


def start(client, project, backend, arguments, percent=30):
    backend.use(client).offer(project).task("t", arguments)
    client.limit(percent)
    client.start()


def ways(backend, *each):
    return [
        pytest.param(backend, arguments, id=f"{backend.name} {arguments}") for arguments in each
    ]


def split(client, new_project, backend, percentages):
    rules = ""
    for name, percent in percentages.items():
        project = backend.offer(new_project(name)).task(name)
        rules += f"<project><url>{project.url}</url><percent>{percent}</percent></project>"
    client.limit(100, rules)
    client.start()
    return [kernels(client, name) for name in percentages]


@pytest.mark.alone
def test_ten_percent_is_one_unit_for_two_fifths_of_the_time(client, project):
    project.app(OPENCL_LOAD, gpus=1).task("t")
    client.configure("<max_percent>10</max_percent>")
    client.start()

    expect(lambda: next_shares([kernels(client)], seconds=5), [about(0.4)])
    assert units_used(client.pid("t"), cpu_seconds=0.1) == [{3}]
    assert client.gpus()[0]["slices"][0]["measured_percent"] == about(10)


@pytest.mark.alone
def test_a_new_limit_bites_in_the_running_process(client, project, backend):
    start(client, project, backend, "batch=20", percent=60)
    pid = client.pid("t")
    expect(lambda: next_shares([kernels(client)]), [about(0.6)])

    client.divvycmd("set-gpu", "--max", "20")
    expect(lambda: next_shares([kernels(client)]), [about(0.2)])
    assert (client.pid("t"), client.enforcement()) == (pid, "time_gate")


@pytest.mark.alone
@pytest.mark.parametrize(
    ("gpu", "arguments"),
    # Even with no gate, PoCL takes 8% to 15% of the time to get from one short kernel to the next.
    ways(POCL, "threads=3", "wait=user_event", "batch=2000 iterations=400 since=queued")
    + ways(OPENCL, "wait=event", "wait=read route=dlopen", "batch=5000 iterations=100")
    + ways(
        CUDA,
        "route=linked wait=context",
        "route=dlsym launch=cooperative stream=per_thread",
        "route=old_runtime wait=read",
        "launch=configured stream=own wait=event",
        "launch=graph stream=own",
        "launch=graph stream=per_thread",
        "threads=3 stream=per_thread",
        "batch=5000 iterations=100",
    ),
)
def test_the_limit_holds_however_the_app_launches(client, project, gpu, arguments):
    start(client, project, gpu, arguments)

    expect(lambda: next_shares([kernels(client)], seconds=2), [about(0.3)])


@pytest.mark.alone
def test_tasks_and_their_children_share_their_projects_budget(client, project, backend, tmp_path):
    load = f"'{backend.program}' log='{tmp_path}'/$1"
    backend.offer(project, f"{load}1 & {load}2", gpus=0.5).task("a", "a").task("b", "b")
    client.limit(40)
    client.start()

    expect(
        lambda: next_shares([tmp_path / name for name in ("a1", "a2", "b1", "b2")]), [about(0.4)]
    )


@pytest.mark.alone
def test_projects_on_the_same_units_take_exclusive_slots_of_time(client, new_project, backend):
    a, b = split(client, new_project, backend, {"a": 50, "b": 25})

    expect(lambda: next_shares([a], [b]), [about(0.5), about(0.25)])
    assert overlap(spans(a), spans(b)) < 1e-6


@pytest.mark.parametrize("how", [signal.SIGSTOP, signal.SIGKILL], ids=["stopped", "killed"])
def test_a_neighbour_that_stops_with_work_in_flight_holds_nobody_up(client, new_project, how):
    a, b = split(client, new_project, OPENCL.use(client), {"a": 90, "b": 10})
    until(lambda: spans(a) and spans(b))

    os.kill(client.pid("a"), how)
    before = len(spans(b))
    until(lambda: len(spans(b)) > before + 40)


def test_the_gate_goes_on_without_its_client(client, project, backend):
    backend.offer(project, f"'{backend.program}' seconds=0.5 && {FINISH}").task("t")
    client.limit(50)
    client.start()
    log = kernels(client)
    until(lambda: spans(log))

    client.process.send_signal(signal.SIGSTOP)
    try:
        until((log.parent / "boinc_finish_called").exists)
    finally:
        client.process.send_signal(signal.SIGCONT)
    assert project.report("t")["exit_status"] == "0"


@pytest.mark.alone
@pytest.mark.parametrize("gpu", [OPENCL, CUDA], ids=["opencl", "cuda"])
def test_large_copies_are_charged_and_go_in_pieces(client, project, gpu):
    start(client, project, gpu, "copy=200 batch=1 iterations=10", percent=10)
    log = client.slot("t") / "driver.log"

    def copies():
        lines = log.read_text().splitlines()[:-1] if log.exists() else []
        return [[int(word) / 1e9 for word in line.split()[1:]] for line in lines]

    until(lambda: len(copies()) > 40)
    lengths = [end - start for start, end in copies()]
    assert max(lengths) < 0.01
    assert sum(lengths) / (copies()[-1][1] - copies()[0][0]) < 0.12


@pytest.mark.alone
@pytest.mark.parametrize(
    ("gpu", "arguments"),
    ways(OPENCL, "wait=finish", "wait=event", "wait=read")
    + ways(CUDA, "wait=stream", "wait=event", "wait=context", "wait=read"),
)
def test_a_task_sleeps_where_its_driver_would_spin(client, project, gpu, arguments):
    start(client, project, gpu, f"batch=1 iterations=50000 {arguments}", percent=100)
    log, pid = kernels(client), client.pid("t")
    until(lambda: len(spans(log)) >= 20)

    assert cpu_seconds(pid) < 0.3 * sum(end - start for start, end in spans(log))


@pytest.mark.alone
def test_times_that_a_cuda_app_measures_leave_out_the_gates_waits(client, project):
    start(client, project, CUDA, "timed=1 iterations=10000", percent=20)
    timed = client.slot("t") / "timed"
    until(lambda: timed.exists() and len(timed.read_text().split()) > 30)

    assert statistics.median(map(float, timed.read_text().split())) == pytest.approx(10, rel=0.3)


def test_a_cuda_context_may_be_destroyed_with_work_in_flight(client, project):
    CUDA.use(client).offer(project, f"'{CUDA.program}' context=own seconds=0.2 && {FINISH}").task(
        "t"
    )
    client.limit(50)
    client.start()

    assert project.report("t")["exit_status"] == "0"


def test_nothing_is_claimed_for_an_app_that_takes_another_card(client, project):
    start(client, project, simulated_cuda(2), "device=1")
    until(lambda: len(spans(kernels(client))) > 20)

    assert client.enforcement() == "none"


@pytest.mark.alone
def test_results_are_bit_identical_with_and_without_the_gate(
    client, project, environment, tmp_path
):
    orbits = BUILD / "lib/divvy/demo-orbits"
    (tmp_path / "in").write_text("3 4")
    subprocess.run([orbits], cwd=tmp_path, env=environment, check=True)
    project.app(orbits, gpus=1).task("t", given=b"3 4")
    client.limit(40)
    client.start()

    assert project.report("t")["exit_status"] == "0"
    assert project.uploads["t_out"] == (tmp_path / "out").read_bytes()


@pytest.mark.alone
def test_elapsed_time_is_reported_as_weighted_by_the_share(client, project):
    project.app(f"'{OPENCL_LOAD}' seconds=6 && {FINISH}", gpus=1).task("t")
    client.configure("<max_percent>25</max_percent>")
    began = time.monotonic()
    client.start()

    assert (
        1.5 <= float(project.report("t")["final_elapsed_time"]) < (time.monotonic() - began) * 0.7
    )


def test_a_lookup_of_the_next_library_still_starts_from_its_caller(client, project):
    project.app(f"LD_PRELOAD=$LD_PRELOAD:libnext_lookup.so /bin/echo > out; {FINISH}", gpus=1)
    project.task("t", refs="<copy_file/>")
    client.start()

    assert "found the next library's" in project.report("t")["stderr_out"]
