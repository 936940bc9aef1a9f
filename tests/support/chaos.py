"""Three healthy projects keep their books beside a fourth, which may misbehave."""

import contextlib
import random
import signal
import subprocess
import time
from pathlib import Path

from client import FINISH, folder_name
from mischief import ONE_SECOND, Mischief
from mounts import in_own_namespace
from soak import Bookkeeper
from waiting import until

KEY = "key-of-a-healthy-project"
ON_SMALL_DISK = (
    'cp -a "$0" "$0.copy"; mount -t tmpfs -o size=400m none "$0"; cp -a "$0.copy/." "$0"'
)


class Healthy(Bookkeeper):
    in_progress = 16

    def open(self, _tally=None):
        super().open("/dev/null")
        self.app(f"sleep 1; cp in out && {FINISH} || exit 1")
        self.apps, self.next_reply = self.next_reply, ""

    def send(self, name):
        self.task(name, "", "app", self.answer_to(name), "<copy_file/>", "", ONE_SECOND)

    def answer_to(self, name):
        return f"{self.name} {name}".encode()

    def faults_by_kind(self):
        names = {each["name"] for each in self.reports}
        failed = {each["name"] for each in self.reports if each["exit_status"] != "0"}
        return {
            "lost": self.lost | (self.sent_in.keys() - names),
            "failed": failed,
            "wrong": {n for n in names - failed if self.uploads[f"{n}_out"] != self.answer_to(n)},
            "reported twice": self.reported_twice,
        }


@contextlib.contextmanager
def small_disk(client):
    """Gives the command through which a client starts on it, and the directory's path from here."""
    command = [*in_own_namespace(ON_SMALL_DISK, client.dir), "sh", "-c", "echo; exec cat"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline()
        enter = ["nsenter", f"--target={holder.pid}", "--user", "--mount", "--preserve-credentials"]
        yield enter, Path(f"/proc/{holder.pid}/root{client.dir}")


def attach_all(client, key, seed, misbehaves):
    healthy = [Healthy(name, key) for name in ("alpha", "beta", "gamma")]
    for project in healthy:
        project.open()
        client.write(
            f"account_{folder_name(project.url)}.xml",
            f"<account><master_url>{project.url}</master_url>"
            f"<authenticator>{KEY}</authenticator></account>",
        )
    fourth = (Mischief if misbehaves else Healthy)("delta", key)
    fourth.open(healthy[0], seed, client.scratch / "tally") if misbehaves else fourth.open()
    client.attach(fourth)
    client.write("gui_rpc_auth.cfg", "secret")
    # These apps need nothing from the build, wherever that is.
    client.sandbox = ""
    client.configure(options="<http_transfer_timeout>2</http_transfer_timeout>")
    client.prefer()
    return healthy, fourth


def urge(client, project):
    """Ends its back-offs, or it would get to misbehave only a few times."""
    with client.connect() as connection:
        # While an app fills the disk, these are answered with an error.
        connection.call(
            f"<project_update><project_url>{project.url}</project_url></project_update>"
        )
        connection.call("<network_available/>")
    assert len(client.rpc("<get_state/>").findall("client_state/project")) == 4
    time.sleep(0.3)


def chaos(client, key, seed, seconds, misbehaves=True):
    """Gives the faults by kind, and the healthy projects' finished tasks a second.

    It runs for that long, or until every kind of mischief has been tried. The client is restarted
    once, at a seeded moment.
    """
    healthy, fourth = attach_all(client, key, seed, misbehaves)
    with contextlib.ExitStack() as stack:
        for project in (*healthy, fourth):
            stack.callback(project.close)
        enter, folder = stack.enter_context(small_disk(client))
        stack.callback(client.close)
        client.start(through=enter)
        began = time.monotonic()
        while time.monotonic() < began + random.Random(seed).uniform(0.4, 0.7) * seconds:
            urge(client, fourth)
        client.stop(signal.SIGKILL)
        client.start(through=enter)
        while time.monotonic() < began + seconds or (misbehaves and fourth.yet_to_do()):
            assert time.monotonic() < began + seconds + 90, fourth.yet_to_do()
            urge(client, fourth)
        rate = sum(len(each.reported_in) for each in healthy) / (time.monotonic() - began)

        for project in (*healthy, fourth):
            project.is_open = False
        with contextlib.suppress(TimeoutError):
            until(lambda: all(p.sent_in.keys() - p.lost <= p.reported_in.keys() for p in healthy))
        faults = {"damaged": {path.name for path in folder.glob("*.damaged-*")}}
        with client.connect() as connection:
            connection.call(
                f"<project_detach><project_url>{fourth.url}</project_url></project_detach>"
            )

    for project in healthy:
        for kind, names in project.faults_by_kind().items():
            faults.setdefault(kind, set()).update(f"{project.name} {name}" for name in names)
    if misbehaves:
        faults["leaked"] = [body[:1000] for body in fourth.received if KEY.encode() in body]
    return {kind: names for kind, names in faults.items() if names}, rate
