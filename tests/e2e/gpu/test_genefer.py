"""PrimeGrid's genefer as a task. GENEFER names its OpenCL program, built with BOINC support."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from processes import units_used

GENEFER = Path(os.environ.get("GENEFER", ""))
pytestmark = pytest.mark.skipif(not GENEFER.is_file(), reason="GENEFER names no build of genefer")


@pytest.mark.parametrize(("percent", "units"), [(25, {3}), (50, {2, 3}), (75, {1, 2, 3})])
@pytest.mark.alone
def test_genefer_is_confined(client, project, percent, units):
    project.app(GENEFER, gpus=1).task("t", "-boinc -n 20 -b 1000000 -q")
    client.configure(f"<max_percent>{percent}</max_percent>")
    client.start()

    assert units_used(client.pid("t"), cpu_seconds=20) == [units]


def test_genefer_gives_the_answer_that_it_gives_alone(client, project, environment, tmp_path):
    job = "-n 12 -b 30408 -q"
    subprocess.run([GENEFER, *job.split()], cwd=tmp_path, env=environment, check=True)
    alone = re.search(r".* is composite, res64 = \w+", (tmp_path / "results.txt").read_text())[0]

    project.app(GENEFER, gpus=1).task("t", f"-boinc {job}")
    client.configure("<max_percent>25</max_percent>")
    client.start()

    report = project.report("t", 600)
    assert report["exit_status"] == "0"
    assert alone in report["stderr_out"]
