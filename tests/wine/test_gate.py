"""The gate and the frame hook in Windows programs, judged by the simulated GPU's own times."""

import contextlib
import itertools
import re
import statistics
import subprocess

import pytest

from kernel_log import next_shares, overlap, spans
from renderers import frames, running
from tolerance import about, expect
from waiting import until
from wine import WINDOWS, one_nvidia_card, simulated_drivers, windows_path

pytestmark = pytest.mark.alone

PROGRAMS = WINDOWS / "tests/gate"
DIVVY_RUN = WINDOWS / "bin/divvy-run.exe"
LAUNCHER = PROGRAMS / "launcher.exe"
OPENCL_LOAD = PROGRAMS / "opencl-load.exe"
CUDA_LOAD = PROGRAMS / "cuda-load.exe"
OPENCL_PLUGIN = PROGRAMS / "opencl-plugin.dll"

NEVER_ENDS = "once=-1"
FAULTS = "once=-3"
IS_RESET = "once=-4"


@pytest.fixture(scope="module")
def drivers(wine):
    with simulated_drivers(wine):
        yield


@pytest.fixture
def client(client, drivers):
    client.environment |= one_nvidia_card(client.environment, client.dir.parent)
    client.limit(100)
    return client


def offer(project, name, program, *words):
    """A task of that name, whose app is the program."""
    words = [word if isinstance(word, str) else windows_path(word) for word in words]
    project.app(program, f"{name}.exe", gpus=1, gpu_type="NVIDIA")
    return project.task(name, subprocess.list2cmdline(words), f"{name}.exe")


def tables_of(binary, flag):
    command = ["x86_64-w64-mingw32-objdump", flag, binary]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def without_import_names(program, folder):
    """A copy whose imports are known only by their addresses once it is loaded, as packers do."""
    [imports] = [line for line in tables_of(program, "-h").splitlines() if ".idata" in line]
    image, entry = bytearray(program.read_bytes()), int(imports.split()[5], 16)
    while any(image[entry : entry + 20]):
        image[entry : entry + 4] = bytes(4)
        entry += 20
    (folder / program.name).write_bytes(image)
    return folder / program.name


@contextlib.contextmanager
def drawing(client, log, *words, api="d3d", through=()):
    """A renderer under divvy-run, which ends with the block."""
    renderer = windows_path(PROGRAMS / f"{api}-renderer.exe")
    command = [DIVVY_RUN, "--port", str(client.port), *through, renderer, *words]
    folder = log.parent
    folder.mkdir()
    with running(["wine", *command], cwd=folder, env=client.environment) as process:
        try:
            until(lambda: frames(log) or process.poll() is not None)
            assert process.poll() is None
            yield process
        finally:
            (folder / "stop").touch()
            assert process.wait(30) == 0


@pytest.mark.parametrize(
    ("library", "hooks"),
    [
        (
            "divvy_gate.dll",
            "clGetLayerInfo clInitLayer clInitLayerWithProperties divvy_gate_view divvy_gate_yield",
        ),
        ("divvy_frames.dll", ""),
    ],
    ids=["gate", "frames"],
)
def test_a_library_needs_only_the_system_and_exports_only_its_hooks(wine, library, hooks):
    tables = tables_of(WINDOWS / "lib/divvy" / library, "-p")

    needed = {name.lower() for name in re.findall(r"DLL Name: (\S+)", tables)}
    assert needed == {"kernel32.dll", "msvcrt.dll", "ntdll.dll"}
    assert re.findall(r"^\t\[ *\d+\] (\w+)$", tables, re.MULTILINE) == hooks.split()


def test_a_card_is_found_and_shares_hold_however_apps_reach_it(client, new_project, tmp_path):
    no_layers = [LAUNCHER, "TEST_IGNORES_LAYERS=1"]
    apps = {
        "layer": (15, [OPENCL_LOAD]),
        "plugin": (10, [*no_layers, LAUNCHER, OPENCL_PLUGIN]),
        "packed": (10, [*no_layers, without_import_names(OPENCL_LOAD, tmp_path)]),
        "looked_up": (10, [*no_layers, OPENCL_LOAD, "route=dlopen", "wait=event"]),
        "runtime": (10, [CUDA_LOAD, "launch=graph", "stream=per_thread"]),
        "linked": (10, [LAUNCHER, CUDA_LOAD, "route=linked"]),
    }
    rules = ""
    for name, (percent, command) in apps.items():
        project = offer(new_project(name), name, *command)
        rules += f"<project><url>{project.url}</url><percent>{percent}</percent></project>"
    client.limit(100, rules)
    client.environment["TEST_DISPLAY"] = "0000:01:00.0"
    client.start()
    logs = [client.slot(name) / "kernels" for name in apps]

    shares = next_shares(*[[log] for log in logs])
    assert shares == [about(percent / 100) for percent, _ in apps.values()]
    assert [name for name in apps if (client.slot(name) / "driver.log").exists()] == ["layer"]
    [gpu] = client.gpus()
    assert (gpu["type"], gpu["compute_units"], gpu["memory_bytes"]) == ("NVIDIA", 132, 12 << 30)
    assert (gpu["opencl"], gpu["cuda"], gpu["drives_display"]) == (True, True, True)
    assert {each["enforcement"] for each in gpu["slices"]} == {"time_gate"}


def test_mps_is_said_to_be_absent_and_is_not_tried(client):
    client.configure("<enforce_with>mps</enforce_with>")
    client.start()

    until(lambda: "it needs Linux" in client.log)
    assert "divvy-mps" not in client.log


@pytest.mark.parametrize("needs_administrator", ["", "1"])
def test_gpu_tasks_get_the_restricted_token_only_if_a_kernel_has_run_under_it(
    client, project, needs_administrator
):
    offer(project, "t", OPENCL_LOAD)
    client.sandbox = ""
    client.limit(100)
    client.environment["TEST_NEEDS_ADMINISTRATOR"] = needs_administrator
    slot = client.start().slot("t")
    until(lambda: spans(slot / "kernels"))

    assert (slot / "restricted").exists() == (not needs_administrator)
    assert ("run without the sandbox" in client.log) == bool(needs_administrator)


def test_the_layer_alone_holds_a_process_that_nothing_was_injected_into(
    client, project, wine, tmp_path
):
    offer(project, "t", LAUNCHER, OPENCL_LOAD, "gap=600000000")
    client.limit(30)
    slot = client.start().slot("t")
    until(lambda: spans(slot / "kernels"))
    variables = (slot / "variables").read_text().splitlines()
    environment = client.environment | dict(each.split("=", 1) for each in variables)

    with running(["wine", OPENCL_LOAD], cwd=tmp_path, env=environment):
        expect(lambda: next_shares([tmp_path / "kernels"], seconds=2), [about(0.3)])


def test_a_task_resumes_after_a_driver_reset_and_is_tried_ungated_after_a_fault(client, project):
    offer(project, "opencl", LAUNCHER, OPENCL_LOAD, IS_RESET, "seconds=0.2")
    offer(project, "cuda", LAUNCHER, CUDA_LOAD, IS_RESET, "seconds=0.2")
    offer(project, "faulty", LAUNCHER, CUDA_LOAD, FAULTS, "seconds=0.2")
    client.start()

    reports = [project.report(name) for name in ("opencl", "cuda", "faulty")]
    outcomes = [(each["exit_status"], each["stderr_out"].count("start")) for each in reports]
    assert outcomes == [("0", 2), ("0", 2), ("1", 2)]
    assert "It is tried again without Divvy's GPU limiter" in client.log
    assert client.log.count("the GPU was lost") == 2


def test_a_hung_process_is_killed_and_leaves_nothing_that_counts_against_the_next(client, project):
    offer(project, "t", LAUNCHER, OPENCL_LOAD, NEVER_ENDS, "seconds=3")
    client.limit(100, "<hang_seconds>2</hang_seconds>")
    client.start()

    report = project.report("t")
    assert (report["exit_status"], report["stderr_out"].count("start")) == ("0", 2)
    assert client.log.count("(a kernel) ran for more than 2 s") == 1


def test_under_divvy_run_tasks_compute_between_the_frames(client, project, tmp_path):
    offer(project, "t", CUDA_LOAD, "iterations=2000", "batch=20")
    kernels = client.start().slot("t") / "kernels"
    until(lambda: spans(kernels))

    routes = [("d3d", route) for route in ("together", "parent", "factory")]
    routes += itertools.product(("wgl", "vulkan"), ("linked", "looked_up"))
    for api, way in routes:
        route = f"{api} {way}"
        log = tmp_path / route / "frames"
        work = ["work=1", "pause=25"] if api == "vulkan" else ["work=25"]
        through = [LAUNCHER] if way == "parent" else []
        with drawing(client, log, f"route={way}", "hz=15", *work, api=api, through=through):
            until(lambda log=log: len(frames(log)) > 32)
        drawn = frames(log)[12:32]
        between = [span for span in spans(kernels) if drawn[0][0] < span[0] < drawn[-1][1]]
        left_over = drawn[-1][1] - drawn[0][0] - sum(end - start for start, end in drawn)
        spoiled = [overlap([frame], between) / (frame[1] - frame[0]) for frame in drawn]
        print(route, statistics.median(spoiled), 0.002 * len(between) / left_over)
        assert statistics.median(spoiled) < 0.35, route
        assert 0.002 * len(between) > 0.3 * left_over, route
    until(lambda: not client.gpus()[0]["renderer"])


def test_a_renderer_finds_a_later_client_is_held_to_its_rate_and_outlives_it(
    client, project, tmp_path
):
    offer(project, "t", OPENCL_LOAD, "iterations=2000")
    client.limit(100, "<desktop_fps>10</desktop_fps>")
    log = tmp_path / "game/frames"

    def period():
        starts = [began for began, _ in frames(log)[-12:]]
        return statistics.median(b - a for a, b in itertools.pairwise(starts))

    with drawing(client, log, "hz=0", "work=10"):
        kernels = client.start().slot("t") / "kernels"
        assert next_shares([kernels], seconds=1)[0] > 0.3
        assert period() == pytest.approx(0.1, rel=0.1)
        assert client.gpus()[0]["renderer"]
        client.stop()
        until(lambda: period() < 0.08)


def test_divvy_run_warns_of_anti_cheat_and_passes_on_its_programs_status(wine):
    assert "rely on <desktop_fps> alone" in wine.output(DIVVY_RUN, "--help")
    assert wine.run(DIVVY_RUN, "cmd", "/c", "exit 7").returncode == 7
