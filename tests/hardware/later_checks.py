"""The doctor, launch paths, hangs, answers, and what slices in space do on a real card."""

import itertools
import subprocess
import time

from first_checks import beside_ungated, with_program

from backends import CUDA_LOAD
from client import BUILD, FINISH, OPENCL_LOAD
from gate_frames import draw, work_for
from kernel_log import spans
from processes import running_in
from rig import coming_pace, pace, start_load
from waiting import until

# So many blocks or work-groups keep every unit of a large card busy.
WIDE = 4224


def doctor(rig):
    with rig.client() as (client, _):
        done = subprocess.run(
            [BUILD / "bin/divvycmd", "doctor"], cwd=client.dir, env=client.environment
        )
    rig.report.judge("divvycmd doctor", f"exit {done.returncode}", done.returncode == 0)


def launch_paths(rig):
    graphs = f"{rig.load(0.001, 0.01)} launch=graph"
    beside_ungated(rig, "graphs", graphs)
    driver = with_program(rig, CUDA_LOAD)
    configured = f"{driver.load(0.001, 0.02)} route=dlsym launch=configured stream=per_thread"
    beside_ungated(driver, "the driver API", configured)
    beside_ungated(driver, "fills", "work=fills iterations=2000 batch=50")


def work_in_flight(rig):
    """A second process, with one command at a time, stands for the screen."""
    with rig.client() as (client, project):
        client.configure("<reserve_compute_units>1</reserve_compute_units>")
        [log] = start_load(rig, client, project, rig.load(0.001, 1))
        until(lambda: spans(log))
        command = [OPENCL_LOAD, "iterations=10", "batch=1", "gap=3000", "seconds=2"]
        subprocess.run(command, cwd=client.dir, env=client.environment, check=True)
        starts = [start for start, _ in spans(client.dir / "kernels")[5:]]
    wait = max(later - earlier - 0.003 for earlier, later in itertools.pairwise(starts))
    rig.report.judge(
        "longest wait behind a task with a unit reserved", f"{1000 * wait:.1f} ms", wait < 0.02
    )


def long_kernel(rig):
    """A narrow kernel of 6 s would need more iterations than an int holds."""
    groups = 48 if rig.workers else WIDE
    iterations = round(6 * rig.speed(groups))
    assert iterations <= rig.most_iterations, "the GPU is too fast for this check"
    arguments = f"{rig.load(0.001, 0.01, groups)} seconds=0.5 once={iterations}"
    with rig.client() as (client, project):
        rig.backend.offer(project, f"'{rig.backend.program}' {arguments} && {FINISH}").task("t")
        client.limit(100, "<hang_seconds>2</hang_seconds>")
        client.start()
        marker = client.slot("t") / "once"
        until(marker.exists)
        began, pid = time.time(), client.pid("t", rig.backend.program.name)
        until(lambda: pid not in running_in(client.dir))
        delay = time.time() - began
        status = project.report("t")["exit_status"]
    rig.report.judge(
        "a kernel of 6 s with hang_seconds 2",
        f"killed after {delay:.1f} s, then exit {status}",
        delay < 4 and status == "0",
    )


def results(rig):
    """The demo's projects check the answers, Primes' from its CUDA app."""
    if rig.is_simulated:
        rig.report.say("results", "not compared, as the test drivers compute nothing")
        return
    with rig.client() as (client, project):
        orbits = BUILD / "lib/divvy/demo-orbits"
        (client.dir.parent / "in").write_text("3 4")
        subprocess.run([orbits], cwd=client.dir.parent, env=client.environment, check=True)
        rig.backend.offer(project, orbits).task("t", given=b"3 4")
        client.limit(40)
        client.start()
        project.report("t")
        is_same = project.uploads["t_out"] == (client.dir.parent / "out").read_bytes()
        rig.report.judge("results with and without the gate", "compared byte by byte", is_same)

        client.stop()
        client.dir = client.dir.parent / "demo"
        client.start("--demo")
        ledgers = [
            client.dir / f"divvy_demo/{app}/results.txt" for app in ("primes", "orbits", "heat")
        ]
        until(lambda: all(ledger.exists() and ledger.read_text() for ledger in ledgers), 300)
        verdicts = [ledger.read_text().split()[1] for ledger in ledgers]
        used_cuda = "primes_app-cuda" in client.log
    rig.report.judge(
        "the demo",
        f"{verdicts}, with{'' if used_cuda else 'out'} its CUDA app",
        set(verdicts) == {"valid"} and (used_cuda or rig.workers > 0),
    )


def rates_of(rig, loads, partition, mechanism="time_gate"):
    """Each project's rate, and the enforcement. A load is its arguments, tasks and usage."""
    # A card of 132 SMs may have only 15 granules of 8, so two halves would not fit side by side.
    percent = 100 if len(loads) == 1 else 48 if mechanism == "time_gate" else 42
    with rig.client(*loads) as (client, *projects):
        rules = ""
        for project, (arguments, count, usage) in zip(projects, loads.values(), strict=True):
            rig.backend.offer(project, gpus=usage)
            for number in range(count):
                project.task(f"{project.name}{number}", arguments)
            rules += f"<project><url>{project.url}</url><percent>{percent}</percent></project>"
        client.limit(100, partition + rules, mechanism)
        client.start()
        names = [f"{name}{number}" for name, load in loads.items() for number in range(load[1])]
        paces = coming_pace([client.slot(name) / "kernels" for name in names], 1.5)
        rates = [
            sum(each.rate for task, each in zip(names, paces, strict=True) if task.startswith(name))
            for name in loads
        ]
        return rates, client.enforcement()


def mixing(rig):
    heavy = f"{rig.load(0.0001, 0.0001, groups=32)} gap=100"
    long = rig.load(0.02, 0.02)
    [heavy_batch], _ = rates_of(rig, {"heavy": (heavy, 3, 0.33)}, "")
    [long_batch], _ = rates_of(rig, {"long": (long, 2, 0.5)}, "")
    mixed, _ = rates_of(
        rig, {"heavy": (heavy, 1, 0.33), "long": (long, 1, 0.5)}, "<sharing>mixed</sharing>"
    )
    rig.report.say(
        "in turns",
        f"kernels a second: three launch-heavy {heavy_batch:.0f}, two long-kernel {long_batch:.1f}",
    )
    rig.report.say(
        "one of each, mixed", f"{mixed[0] / heavy_batch:.0%} + {mixed[1] / long_batch:.0%} of those"
    )


def side_by_side(rig):
    """Two slices that take turns give the rate of one in all."""
    arguments = f"{rig.load(0.004, 0.02, WIDE)} stream=legacy"
    alone = pace(rig.alone(arguments, 1)).rate
    for mechanism in ("green_context", "mps"):
        rates, enforcement = rates_of(rig, dict.fromkeys("ab", (arguments, 1, 1)), "", mechanism)
        total = sum(rates) / alone
        answer = "not shown" if enforcement != mechanism else "yes" if total > 0.63 else "no"
        rig.report.say(
            f"do two processes run side by side under {mechanism}",
            f"{answer}: {total:.0%} of the rate in all, by {enforcement}",
        )


def free_units(rig):
    """The same share both ways, so that only its shape differs."""
    work = work_for(rig, 0.01)
    outcomes = []
    for mechanism in ("time_gate", "green_context"):
        with rig.client() as (client, project):
            client.limit(72, mechanism=mechanism)
            logs = start_load(rig, client, project, f"{rig.load(0.001, 0.02, WIDE)} stream=legacy")
            until(lambda logs=logs: spans(logs[0]))
            _, length = draw(rig, client, 60, work, 1.5)
            outcomes.append(f"{1000 * length:.1f} ms under {client.enforcement()}")
    rig.report.say("do free SMs help a renderer whose frames take 10 ms alone", ", ".join(outcomes))
