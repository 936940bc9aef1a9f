"""A real divvy process in a data directory of its own."""

import json
import os
import re
import signal
import socket
import subprocess
from pathlib import Path
from xml.etree import ElementTree

from processes import running_in
from project import md5
from waiting import until

BUILD = Path(os.environ.get("DIVVY_BUILD", Path(__file__).resolve().parents[2] / "build"))
DIVVY = BUILD / "bin/divvy"
TEST_APP = BUILD / "tests/test-app"
OPENCL_LOAD = BUILD / "tests/opencl-load"
# No client that a test starts fetches BOINC's real list of projects.
os.environ["DIVVY_PROJECT_LIST_URL"] = ""
# How a shell script that serves as an app says that it has succeeded.
FINISH = "echo 0 > boinc_finish_called"
COPY = f"cp in out; {FINISH}"
# How an app reaches `client.scratch` from its slot.
SCRATCH = "../../../scratch"
NO_SANDBOX = "<sandbox>0</sandbox>"


def is_at_home(path):
    """The sandbox keeps apps from what is in a home directory."""
    return any(Path(path).is_relative_to(home) for home in (Path.home(), "/home", "/root"))


def free_port():
    """It is left in TIME_WAIT, so for a minute only a server that asks for it by number gets it."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        with socket.create_connection(listener.getsockname()):
            listener.accept()[0].close()
        return listener.getsockname()[1]


def folder_name(url):
    return re.sub(r"[^\w.-]", "_", url.split("://")[1].rstrip("/"))


class Connection:
    """A GUI RPC connection."""

    def __init__(self, port, host="127.0.0.1", source=None):
        self.socket = socket.create_connection((host, port), 60, source and (source, 0))
        self.received = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.socket.close()

    def call(self, xml):
        self.socket.sendall(
            f"<boinc_gui_rpc_request>\n{xml}\n</boinc_gui_rpc_request>\n\3".encode()
        )
        return self.receive()

    def receive(self):
        while b"\3" not in self.received:
            if not (more := self.socket.recv(1 << 16)):
                raise ConnectionError("the client hung up")
            self.received += more
        reply, _, self.received = self.received.partition(b"\3")
        return ElementTree.fromstring(reply)

    def log_in(self, password):
        proof = md5((self.call("<auth1/>").findtext("nonce") + password).encode())
        return self.call(f"<auth2><nonce_hash>{proof}</nonce_hash></auth2>")[0].tag


class Client:
    def __init__(self, folder, environment):
        self.dir = folder
        self.program = DIVVY
        self.environment = dict(environment)
        self.port = free_port()
        self.process = None
        self.output = folder.parent / f"{folder.name}.log"
        # Apps may write there, which the sandbox forbids in the data directory and its parent.
        self.scratch = folder.parent / "scratch"
        self.scratch.mkdir(parents=True, exist_ok=True)
        self.sandbox = NO_SANDBOX if is_at_home(BUILD) else ""
        self.pose = "<opencl_cpu_as_gpu>ATI</opencl_cpu_as_gpu>"
        self.quick_start = "<skip_cpu_benchmarks/><dont_use_docker/><dont_use_vbox/>"
        self.transfers = ""

    def write(self, name, text):
        (self.dir / name).parent.mkdir(parents=True, exist_ok=True)
        (self.dir / name).write_text(text)

    def configure(self, partition="", options=""):
        """`partition` begins on line 4 of the file."""
        self.write(
            "cc_config.xml",
            "<cc_config>\n"
            f"<options><report_results_immediately/><ncpus>8</ncpus>{self.quick_start}"
            f"{self.transfers}{options}</options>\n"
            f"<gpu_partition>{self.pose}{self.sandbox}\n{partition}\n</gpu_partition>\n</cc_config>\n",
        )

    def limit(self, percent, more="", mechanism="time_gate"):
        """Holds BOINC to that part of a GPU that has no unit reserved."""
        self.configure(
            f"<enforce_with>{mechanism}</enforce_with><max_percent>{percent}</max_percent>"
            f"<reserve_compute_units>0</reserve_compute_units>{more}"
        )

    def enforcement(self):
        return self.gpus()[0]["slices"][0]["enforcement"]

    def prefer(self, **preferences):
        preferences = {"disk_interval": 1, "run_on_batteries": 1, **preferences}
        elements = "".join(f"<{k}>{v}</{k}>" for k, v in preferences.items())
        self.write(
            "global_prefs_override.xml", f"<global_preferences>{elements}</global_preferences>"
        )

    def attach(self, project):
        self.write(
            f"account_{folder_name(project.url)}.xml",
            f"<account><master_url>{project.url}</master_url>"
            "<authenticator>secret-key</authenticator></account>",
        )

    def install_in(self, folder):
        """From now on it runs from a copy of the programs there."""
        subprocess.run(
            ["cp", "-a", "--parents", "bin/divvy", "lib/divvy", folder], cwd=BUILD, check=True
        )
        self.program = folder / "bin/divvy"

    def command(self, *flags):
        return [self.program, "--dir", self.dir, "--gui_rpc_port", str(self.port), *flags]

    def start(self, *flags, through=()):
        """`through` is a command that ends by executing the words after it."""
        starts = self.log.count("Initialization completed")
        with self.output.open("a") as output:
            self.process = subprocess.Popen(
                [*through, *self.command(*flags)],
                stdout=output,
                stderr=output,
                env=self.environment,
            )
        until(lambda: self.log.count("Initialization completed") > starts or self.process.poll())
        assert self.process.poll() is None, self.log
        return self

    def stop(self, how=signal.SIGTERM):
        self.process.send_signal(how)
        return self.process.wait(60)

    def close(self):
        """Ends the client, and fails if any process of its outlives it."""
        if self.process and self.process.poll() is None:
            try:
                assert self.stop() == 0
            finally:
                self.process.kill()
        until(lambda: not running_in(self.dir), 10)

    @property
    def log(self):
        return self.output.read_text() if self.output.exists() else ""

    def await_log(self, text, times=1):
        until(lambda: self.log.count(text) >= times)

    @property
    def password(self):
        return (self.dir / "gui_rpc_auth.cfg").read_text()

    def connect(self):
        connection = Connection(self.port)
        assert connection.log_in(self.password) == "authorized"
        return connection

    def rpc(self, xml):
        with self.connect() as connection:
            reply = connection.call(xml)
        assert reply.find("error") is None, reply.findtext("error")
        return reply

    def tell(self, call, project, task=""):
        self.rpc(f"<{call}><project_url>{project.url}</project_url><name>{task}</name></{call}>")

    def status(self):
        """Each project's fields as a manager sees them, by its URL."""
        projects = self.rpc("<get_project_status/>").iterfind("projects/project")
        return {p.findtext("master_url"): {field.tag: field.text for field in p} for p in projects}

    def notices(self):
        notices = self.rpc("<get_notices><seqno>0</seqno></get_notices>").iter("notice")
        return [
            each.findtext("description").strip()
            for each in notices
            if each.findtext("seqno") != "-1"
        ]

    def folder_of(self, project):
        return self.dir / "projects" / folder_name(project.url)

    def readable_with(self, secret):
        """The files that hold it and that others may read."""
        return [
            path
            for path in self.dir.rglob("*")
            if path.is_file()
            and path.stat().st_mode & 0o077
            and secret.encode() in path.read_bytes()
        ]

    def run_tool(self, tool, *words):
        command = [tool, "--host", f"127.0.0.1:{self.port}", *words]
        return subprocess.run(command, cwd=self.dir, capture_output=True, text=True, timeout=60)

    def divvycmd(self, *words):
        done = self.run_tool(BUILD / "bin/divvycmd", *words)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def gpus(self):
        return json.loads(self.divvycmd("gpus", "--json"))["gpus"]

    def configure_apps(self, project, xml):
        name = f"projects/{folder_name(project.url)}/app_config.xml"
        self.write(name, f"<app_config>\n{xml}\n</app_config>")
        return self.dir / name

    def explain(self):
        return json.loads(self.divvycmd("explain", "--json"))

    def executing(self):
        results = self.rpc("<get_results/>").iterfind(".//result[active_task]")
        return {r.findtext("name") for r in results if r.findtext(".//active_task_state") == "1"}

    def await_running(self, count):
        """The names of the tasks that execute, once there are that many and no more are due.

        It waits for all downloads too, as those may make more tasks due.
        """

        def names():
            tasks = self.explain()["tasks"]
            if any(task["code"] == "downloading" for task in tasks):
                return None
            due = {task["name"] for task in tasks if task["state"] == "running"}
            return [sorted(due)] if due == self.executing() and len(due) == count else None

        return until(names)[0]

    def reason(self, name):
        [task] = json.loads(self.divvycmd("explain", name, "--json"))["tasks"]
        return task["reason"]

    def task(self, name):
        """The task's fields as a manager sees them, or none before it has arrived."""
        for result in self.rpc("<get_results/>").iter("result"):
            if result.findtext("name") == name:
                return {field.tag: field.text for field in result.iter()}
        return {}

    def slot(self, name):
        return self.dir / "slots" / until(lambda: self.task(name).get("slot"))

    def pid(self, name, program="app"):
        """The id of the program that runs in the task's slot, once there is one."""
        slot = self.slot(name)
        return until(lambda: running_in(slot, program))[0]
