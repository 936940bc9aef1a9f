"""How exactly a limit is held and shown, each beside the same load without Divvy."""

import itertools
import statistics
import threading
import time

from kernel_log import spans
from rig import coming_pace, start_load
from waiting import until


def set_limit(client, percent):
    client.rpc(f"<set_gpu_policy><max_percent>{percent}</max_percent></set_gpu_policy>")


def judge_share(rig, name, asked, gated, alone):
    """A CPU's speed varies, so there the rate need only be near."""
    got, rate = 100 * gated.busy / alone.busy, 100 * gated.rate / alone.rate
    rig.report.judge(
        name,
        f"{got:.1f}% of the time, {rate:.1f}% of the rate",
        abs(got - asked) <= rig.points and abs(rate - asked) <= (10 if rig.workers else rig.points),
    )


def judge_shown(rig, client, name, used):
    """`used` is a part of the time."""
    shown = client.gpus()[0]["slices"][0]["measured_percent"]
    rig.report.judge(
        f"shown for {name}",
        f"{'nothing' if shown is None else f'{shown:.1f}%'} against {100 * used:.1f}% used",
        shown is not None and abs(shown - 100 * used) <= 3,
    )


def shares(rig):
    """Over a window or ten kernels, whichever is longer."""
    for kernel, brief in {0.0001: [10], 0.001: [50], 0.02: [], 0.15: [90]}.items():
        percentages = brief if rig.is_brief else [10, 50, 90]
        if not percentages:
            continue
        arguments = rig.load(kernel, batch_seconds=0.05)
        alone = rig.use_alone(arguments)
        with rig.client() as (client, project):
            client.limit(percentages[0])
            start_load(rig, client, project, arguments)
            for percent in percentages:
                set_limit(client, percent)
                gated = rig.use_of_task(client, arguments, max(rig.window, 1000 * kernel / percent))
                name = f"{percent}% with {1000 * kernel:g} ms kernels"
                judge_share(rig, name, percent, gated, alone)
                # What is shown is a mean over 5 s, which must hold many kernels.
                if kernel / percent < 0.002:
                    # One thread's time leaves out the rest of the driver's work for a launch.
                    whole = 1 if rig.has_profiling else alone.busy
                    judge_shown(rig, client, name, gated.busy / whole)


def changing_limit(rig):
    """The limit goes from one value to the other, and back."""

    def keep_changing(client, limits, period, is_done):
        start = time.monotonic()
        for count, percent in enumerate(itertools.cycle(limits), 1):
            set_limit(client, percent)
            if is_done.wait(start + count * period - time.monotonic()):
                return

    cases = [(0.1, (9, 10), 1), (0.3, (9, 10), 1), (0.001, (20, 80), 0.25)]
    for kernel, limits, period in cases[:1] if rig.is_brief else cases:
        arguments = rig.load(kernel, batch_seconds=0.01)
        alone = rig.use_alone(arguments)
        asked = statistics.mean(limits)
        with rig.client() as (client, project):
            client.limit(limits[0])
            start_load(rig, client, project, arguments)
            is_done = threading.Event()
            changer = threading.Thread(target=keep_changing, args=(client, limits, period, is_done))
            changer.start()
            try:
                gated = rig.use_of_task(client, arguments, max(rig.window, 1000 * kernel / asked))
            finally:
                is_done.set()
                changer.join()
        name = f"{limits[0]}% and {limits[1]}% by turns, with {1000 * kernel:g} ms kernels"
        judge_share(rig, name, asked, gated, alone)


def shown(rig):
    """Loads whose use is harder to see than that of those in `shares`."""
    cases = {
        "an app with gaps, no limit": (f"{rig.load(0.001, 0.02)} gap=20000", 100),
        "an app that works on after its queue is done, no limit": (
            f"{rig.load(0.001, 0.02)} overlap=60000",
            100,
        ),
        "fills at 25%": ("work=fills iterations=2000 batch=20", 25),
        "kernels of varying length at 25%": (f"{rig.load(0.0005, 0.002)} vary=30 period=7", 25),
    }
    for name, (arguments, percent) in list(cases.items())[:: 2 if rig.is_brief else 1]:
        # CUDA times no fill, and rusticl fills on another thread than it computes on.
        if "fills" in name and (rig.backend.name == "cuda" or not rig.has_profiling):
            continue
        with rig.client() as (client, project):
            client.limit(percent)
            start_load(rig, client, project, arguments)
            used = rig.use_of_task(client, arguments, min(5, rig.window))
            judge_shown(rig, client, name, used.busy)


def split(rig):
    if not rig.has_profiling:
        return
    arguments = rig.load(0.001)
    alone = rig.use_alone(arguments)
    with rig.client("a", "b") as (client, *projects):
        rules = ""
        for project, percent in zip(projects, [75, 25], strict=True):
            rig.backend.offer(project).task(project.name, arguments)
            rules += f"<project><url>{project.url}</url><percent>{percent}</percent></project>"
        client.limit(100, rules)
        client.start("--no_priority_change")
        paces = coming_pace([client.slot(name) / "kernels" for name in "ab"], rig.window)
    a, b = (100 * each.busy / alone.busy for each in paces)
    figure = f"{a:.1f}% and {b:.1f}%, at a cost of {100 - a - b:.2f}%"
    rig.report.judge("75/25 split", figure, abs(a - 75) <= 2 and abs(b - 25) <= 2 and a + b >= 99)


def clock_offset(log):
    """The host's clock less the device's, from how soon a kernel's end is in the log."""
    offsets = []
    for _ in range(3):
        size = log.stat().st_size
        while log.stat().st_size == size:
            time.sleep(0.0002)
        offsets.append(time.monotonic() - spans(log)[-1][1])
    return min(offsets)


def new_limit(rig):
    """From the call that lowers the limit to the first long pause in the work.

    What was queued under no limit runs first, so the bound is then a whole batch later.
    """
    if not rig.has_profiling:
        return
    kernel, batch = 0.001, 0.2
    with rig.client() as (client, project):
        [log] = start_load(rig, client, project, rig.load(kernel, batch))
        until(lambda: spans(log))
        offset = clock_offset(log)
        calls = []
        for _ in range(3 if rig.is_brief else 10):
            calls.append(time.monotonic() - offset)
            for percent in (20, 100):
                set_limit(client, percent)
                time.sleep(0.57)
        pauses = [
            end for (_, end), (start, _) in itertools.pairwise(spans(log)) if start - end > 0.008
        ]
    delays = [next(pause for pause in pauses if pause > call) - call for call in calls]
    figure = f"{1000 * statistics.median(delays):.0f} ms, at worst {1000 * max(delays):.0f} ms"
    rig.report.judge("a new limit takes effect in", figure, max(delays) <= 0.05 + batch)


ALL = [shares, changing_limit, shown, split, new_limit]
