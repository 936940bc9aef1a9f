"""What three healthy projects get done beside one that misbehaves, and beside a healthy one."""

import os
import tempfile
from pathlib import Path

from chaos import chaos
from client import Client
from project import Key
from rig import NO_DESKTOP

SEEDS = [int(seed) for seed in os.environ.get("SEEDS", "1 2 3 4 5").split()]
SECONDS = 60


def run(seed, misbehaves):
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | NO_DESKTOP | {"OCL_ICD_VENDORS": folder}
        client = Client(Path(folder) / "client" / "data", environment)
        return chaos(client, Key(Path(folder) / "key.pem"), seed, SECONDS, misbehaves)


def throughput(report):
    for seed in SEEDS:
        (calm_faults, calm), (faults, rate) = run(seed, False), run(seed, True)
        faults = faults or calm_faults
        report.judge(f"seed {seed}, faults", faults or "none", not faults)
        figure = f"{rate:.2f} tasks a second, {rate / calm:.0%} of {calm:.2f}"
        report.judge(f"seed {seed}, throughput", figure, rate >= 0.9 * calm)


ALL = [throughput]
