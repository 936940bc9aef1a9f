"""`divvycmd simulate` on a copy of a scenario's data directory."""

import json
import shutil
import subprocess
from pathlib import Path

from client import BUILD

SCENARIOS = Path(__file__).resolve().parents[1] / "scenarios"
HOUR = 3600


class Scenario:
    def __init__(self, name, folder):
        self.dir = shutil.copytree(SCENARIOS / name, folder / name)

    def write(self, name, text):
        (self.dir / name).parent.mkdir(parents=True, exist_ok=True)
        (self.dir / name).write_text(text)
        return self

    def replace(self, old, new, name="divvy_simulation.xml"):
        text = (self.dir / name).read_text()
        assert old in text
        return self.write(name, text.replace(old, new))

    def add(self, xml):
        return self.replace("</simulation>", f"{xml}</simulation>")

    def call(self, *options):
        command = [BUILD / "bin/divvycmd", "simulate", self.dir, *options]
        return subprocess.run(command, capture_output=True, text=True, timeout=300)

    def run(self, *options, hours=30 * 24):
        done = self.call("--json", "--trace", "--days", str(hours / 24), *options)
        assert (done.returncode, done.stderr) == (0, "")
        return Outcome(json.loads(done.stdout))


class Outcome(dict):
    def project(self, name):
        [found] = [each for each in self["projects"] if each["name"] == name]
        return found

    def gpus(self):
        return [each for each in self["devices"] if each["id"] != "CPU"]

    def requests(self, resource):
        return [each for each in self["requests"] if each["resource"] == resource]

    def refusal(self, name, resource):
        """Why the project is not asked for that work at the end."""
        [project] = [each for each in self["at_end"]["projects"] if each["name"] == name]
        [found] = [each for each in project["resources"] if each["resource"] == resource]
        assert not found["asked"]
        return found

    def running(self, time, gpu=None):
        return [
            run
            for run in self["runs"]
            if run["start"] <= time < run["end"] and (gpu is None or gpu in run["gpu_ids"])
        ]

    def moments(self, gpu=None):
        """What runs each time that a task has started, which is when most does."""
        starts = {run["start"] for run in self["runs"] if run["start"] < run["end"]}
        return [self.running(time, gpu) for time in sorted(starts)]
