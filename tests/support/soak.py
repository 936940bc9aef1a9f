"""Kills a working client again and again, and keeps the books that a project would."""

import gzip
import random
import re
import subprocess
import time
from collections import Counter

from client import COPY, TEST_APP
from processes import running_in
from project import Project
from waiting import until

IN_PROGRESS = 40


class Bookkeeper(Project):
    """Like a real server, it answers a request that comes again by sending its tasks again."""

    def open(self, tally):
        self.app(f'sleep 0.05; {COPY}; echo "$1" >> "{tally}"', "script").app(TEST_APP, "library")
        self.apps, self.next_reply = self.next_reply, ""
        self.is_open = True
        self.sent_in = {}
        self.reported_in = {}
        self.lost = set()
        self.reported_twice = set()

    def send(self, name):
        number = int(name[1:])
        if number % 25 == 0:
            self.task(name, "fork stuck work 0.2" if number % 50 else "fork work 1", "library")
        else:
            self.task(name, name, "script", name.encode(), refs="<copy_file/>")
            if number % 3 == 0:
                file = f"<name>{name}_out</name>"
                self.change_offer(file, f"{file}<gzip_when_done/>")

    def has_right_answer(self, name):
        number = int(name[1:])
        if number % 25 == 0:
            return self.uploads[f"{name}_out"] == b"answer to question"
        content = self.uploads[f"{name}_out"]
        return (gzip.decompress(content) if number % 3 == 0 else content) == name.encode()

    def prepare(self, request):
        contact = request.findtext("hostid"), request.findtext("rpc_seqno")
        for name in (each.findtext("name") for each in request.findall("result")):
            if self.reported_in.setdefault(name, contact) != contact:
                self.reported_twice.add(name)
        held = {each.findtext("name") for each in request.iter("other_result")}
        self.next_reply = self.apps + "<next_rpc_delay>1</next_rpc_delay>"
        for name in self.sent_in.keys() - self.reported_in.keys() - held:
            self.send(name) if self.sent_in[name] == contact else self.lost.add(name)
        while self.is_open and len(self.sent_in) - len(self.reported_in) < IN_PROGRESS:
            name = f"t{len(self.sent_in)}"
            self.sent_in[name] = contact
            self.send(name)


def launch(client):
    with client.output.open("w") as log:
        client.process = subprocess.Popen(
            client.command(), stdout=log, stderr=log, env=client.environment
        )


def soak(client, key, kills, seed=1):
    """Gives the faults by kind, and figures. A third of the kills come during the start."""
    chance = random.Random(seed)
    tally = client.scratch / "tally"
    project = Bookkeeper("alpha", key)
    project.open(tally)
    client.attach(project)
    client.configure()
    client.prefer(max_ncpus_pct=25)
    delays, survivors = [], []
    for _ in range(kills):
        old, began = set(running_in(client.dir)), time.monotonic()
        launch(client)
        if chance.random() < 1 / 3:
            time.sleep(chance.uniform(0, 0.1))
        else:
            until(lambda: "Initialization completed" in client.log)
            survivors += old & set(running_in(client.dir))
            until(lambda: re.search("(Starting|Resuming) task", client.log))
            delays.append(time.monotonic() - began)
            time.sleep(chance.expovariate(3))
        client.process.kill()
        client.process.wait()
    project.is_open = False
    client.start()
    until(lambda: project.lost or project.reported_in.keys() == project.sent_in.keys(), 300)
    client.close()
    project.close()
    faults = {
        "lost": project.lost,
        "failed": {each["name"] for each in project.reports if each["exit_status"] != "0"},
        "reported twice": project.reported_twice,
        "computed twice": {
            n for n, times in Counter(tally.read_text().split()).items() if times > 1
        },
        "wrong": {name for name in project.reported_in if not project.has_right_answer(name)},
        "left running": survivors,
    }
    figures = {
        "tasks": len(project.sent_in),
        "reports sent again": len(project.reports) - len(project.reported_in),
        "slowest restart": max(delays),
    }
    return {kind: names for kind, names in faults.items() if names}, figures
