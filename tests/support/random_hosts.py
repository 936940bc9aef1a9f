"""Seeded hosts for the simulator: CPUs, GPUs, projects, wrong estimates, buffers and pauses."""

import json
import math
import random
import subprocess
import tempfile
from pathlib import Path

from client import BUILD

DAYS = 30


def element(tag, **children):
    inner = "".join(f"<{name}>{value}</{name}>" for name, value in children.items())
    return f"<{tag}>{inner}</{tag}>"


def spread_over(rng, least, most):
    return math.exp(rng.uniform(math.log(least), math.log(most)))


def random_app(rng, name, cpus, on_gpu):
    """With the computer to itself, a task takes at most a tenth of the time to its deadline."""
    minutes = round(spread_over(rng, 20, 240) if on_gpu else spread_over(rng, 45, 900))
    app = {
        "name": name,
        "minutes": minutes,
        "estimated_minutes": round(minutes * spread_over(rng, 0.5, 2)),
        "spread_percent": rng.choice([0, 10, 30]),
        "deadline_days": max(rng.choice([2, 3, 5, 7, 14]), math.ceil(10 * minutes / 1440)),
        "checkpoint_seconds": rng.choice([60, 60, 600, 1800]),
        "memory_mib": rng.choice([100, 300, 600, 1500]),
    }
    if on_gpu:
        app |= {"gpus": rng.choice([1, 1, 0.5, 0.33]), "cpus": rng.choice([0.05, 0.2, 0.5])}
    elif rng.random() < 0.25:
        app["cpus"] = min(cpus, rng.choice([2, 4, 8]))
    return element("app", **app)


def files_of_host(seed):
    rng = random.Random(seed)
    cpus, gpus = rng.choice([4, 4, 6, 8, 12, 16]), rng.choice([0, 1, 1, 2])
    parts = [f"<cpus>{cpus}</cpus><cpu_gflops>5</cpu_gflops><memory_mib>{4096 * cpus}</memory_mib>"]
    parts += [element("gpu", gflops=rng.choice([500, 5000]))] * gpus or ["<no_gpus/>"]
    for number in range(rng.randint(2, 5)):
        kinds = rng.choice([[0], [0], [0, 0], [1], [0, 1]] if gpus else [[0], [0, 0]])
        apps = "".join(random_app(rng, f"app{i}", cpus, kind) for i, kind in enumerate(kinds))
        share = rng.choice([50, 100, 100, 200, 400, *([0] if number > 1 else [])])
        parts.append(
            f"<project><url>https://p{number}.example/</url><name>P{number}</name>"
            f"<resource_share>{share}</resource_share>{apps}</project>"
        )
    if rng.random() < 0.3:
        hours = rng.choice([4, 8, 12])
        parts.append(element("event", kind="off", at_hour=12, hours=hours, every_hours=24))
    preferences = element(
        "global_preferences",
        work_buf_min_days=rng.choice([0, 0.1, 0.1, 0.5, 1, 3]),
        work_buf_additional_days=rng.choice([0, 0.25, 0.5, 0.5, 2]),
    )
    return {
        "divvy_simulation.xml": "<simulation>\n" + "\n".join(parts) + "\n</simulation>\n",
        "global_prefs_override.xml": preferences,
    }


def simulate_host(seed, *options):
    with tempfile.TemporaryDirectory() as folder:
        for name, text in files_of_host(seed).items():
            (Path(folder) / name).write_text(text)
        command = [BUILD / "bin/divvycmd", "simulate", folder, "--json", "--days", str(DAYS)]
        return json.loads(subprocess.check_output([*command, *options]))
