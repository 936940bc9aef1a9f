"""The API for app authors: its example, and another project's programs on the installed API."""

import os
import subprocess
from itertools import accumulate
from pathlib import Path

import pytest

from backends import CUDA, OPENCL, simulated_cuda
from client import BUILD, SCRATCH
from collatz import COLLATZ, expected_output
from jobs import only_by
from kernel_log import spans
from renderers import GL_RENDERER, running, under_divvy_run, x_server
from waiting import until

pytestmark = pytest.mark.alone

API_USER = Path(__file__).parents[2] / "support/api_user"


def output_of(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=120, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """It is moved once installed, so that no path into it or into the build can be relied on."""
    folder = tmp_path_factory.mktemp("api")
    output_of("cmake", "--install", BUILD, "--component", "api", "--prefix", folder / "first")
    return (folder / "first").rename(folder / "prefix")


@pytest.fixture(scope="module")
def built(prefix):
    folder = prefix.with_name("build")
    output_of("cmake", "-S", API_USER, "-B", folder, "-GNinja", f"-DCMAKE_PREFIX_PATH={prefix}")
    output_of("cmake", "--build", folder)
    return folder


def standalone(program, word, folder, environment):
    output_of(program, word, cwd=folder, env=environment)
    return (folder / "out").read_text().split()


def as_task(client, project, name="t"):
    client.start()
    report = project.report(name)
    assert report["exit_status"] == "0", report
    return project.uploads[f"{name}_out"].decode().split()


def test_the_example_gives_the_same_result_cut_and_whole(client, project):
    project.app(COLLATZ, gpus=0.5)
    for name in ("cut", "whole"):
        project.task(name, f"items=4096 {name} log={SCRATCH}/{name}", given=b"0 2")
    client.limit(50, mechanism="sub_device")
    client.start()

    for name in ("cut", "whole"):
        assert "Share: 50% of the device" in project.report(name)["stderr_out"]
        assert project.uploads[f"{name}_out"] == expected_output(2, 4096)
    assert len(spans(client.scratch / "cut")) > len(spans(client.scratch / "whole")) == 2


def test_ranges_are_cut_without_gap_or_overlap_and_need_no_opencl(built):
    lines = output_of(built / "ranges").splitlines()
    firsts, counts = zip(*(map(int, line.split()) for line in lines), strict=True)

    assert [0, *accumulate(counts)] == [*firsts, 100_001]
    assert {count % 64 for count in counts[:-1]} == {0}
    assert "OpenCL" not in output_of("ldd", built / "ranges")


def test_pkg_config_builds_a_c_app_which_standalone_has_the_whole_device(
    prefix, tmp_path, environment
):
    [file] = prefix.rglob("divvy-opencl.pc")
    search = os.environ | {"PKG_CONFIG_PATH": str(file.parent)}
    flags = output_of("pkg-config", "--cflags", "--libs", "divvy-opencl", env=search).split()
    output_of("cc", API_USER / "probe.c", "-I/usr/include/boinc", *flags, "-o", tmp_path / "probe")

    said = standalone(tmp_path / "probe", "share", tmp_path, environment)
    assert said == ["4", "0", "0", "0", "1.000", "1.000", "0.0150"]


@pytest.mark.parametrize("gpus", [1, 0], ids=["gpu task", "cpu task"])
def test_a_range_of_three_dimensions_runs_each_item_once(built, client, project, gpus):
    project.app(built / "probe", gpus=gpus).task("t", "grid")
    once, launches, refusal = map(int, as_task(client, project))

    assert once == 8 * 6 * 4000
    assert launches > 1
    assert refusal == -53


@pytest.mark.parametrize(
    "wrapper", ["", only_by("OPENCL_LAYERS")], ids=["plain", "preload dropped"]
)
def test_an_app_gets_its_sub_device_and_learns_of_a_new_share(built, client, project, wrapper):
    project.app(f"exec {wrapper} {built}/probe share", gpus=1).task("t")
    client.limit(50, "<desktop_fps>50</desktop_fps>", "sub_device")
    client.start()
    said = client.folder_of(project) / "t_out"

    until(lambda: said.exists() and said.read_text())
    assert said.read_text() == "2 1 2 4 1.000 0.500 0.0050\n"
    client.divvycmd("set-gpu", "--max", "40")
    until(lambda: said.read_text().endswith("2 1 2 4 0.800 0.400 0.0050\n"))


def test_the_budget_is_the_room_between_a_renderers_frames(built, client, project):
    OPENCL.use(client).offer(project, built / "probe").task("t", "frame")
    renderer = under_divvy_run(client, GL_RENDERER, "hz=100")

    with x_server() as display, running(renderer, cwd=client.dir, env=os.environ | display):
        [budget] = as_task(client, project)
    assert 0.001 <= float(budget) < 0.015


def test_a_yield_sleeps_out_what_the_last_kernel_owes(built, client, project):
    OPENCL.use(client).offer(project, built / "probe").task("t", "yield")
    client.limit(25)
    kernel, pause = map(float, as_task(client, project))

    assert pause > kernel > 0.2


@pytest.mark.parametrize(("mechanism", "is_primary"), [("time_gate", "1"), ("green_context", "0")])
def test_the_cuda_context_is_that_of_the_slice(built, client, project, mechanism, is_primary):
    CUDA.use(client).offer(project, built / "probe").task("t", "cuda")
    client.limit(25, mechanism=mechanism)

    assert as_task(client, project) == ["0", "0", is_primary]


def test_the_cuda_context_is_on_the_tasks_card_and_a_cpu_task_gets_none(built, client, project):
    gpu = simulated_cuda(cards=2).use(client)
    project.app(built / "probe", "plain").task("t", "cuda", "plain")
    assert as_task(client, project) == ["100", "-1", "0"]

    # Both must be ready at once, or the first card could run one after the other.
    client.divvycmd("--set_gpu_mode", "never")
    gpu.offer(project, built / "probe", gpus=1).tasks(2, "cuda").ask(client)
    client.await_running(0)
    client.divvycmd("--set_gpu_mode", "auto")
    for name in ("app0", "app1"):
        project.report(name)
    assert {project.uploads["app0_out"], project.uploads["app1_out"]} == {b"0 0 1\n", b"0 1 1\n"}
    assert standalone(built / "probe", "cuda", client.dir, client.environment) == ["0", "0", "1"]
