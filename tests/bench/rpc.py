"""How fast GUI RPCs are answered with 10,000 tasks, beside Debian's stock client."""

import contextlib
import fcntl
import itertools
import multiprocessing
import os
import socket
import statistics
import struct
import sys
import tempfile
import time
from pathlib import Path

from client import TEST_APP, Client
from project import Key, Project
from stock import Stock, suit_stock
from waiting import until

TASKS = 10_000
CALLERS = 20
# What each of the other callers asks for, and how often.
CROWDS = {
    "as managers and boinctui do": [("<get_results/>", 1), ("<get_state/>", 2)],
    "for get_results without a pause": [("<get_results/>", 0)],
}


def enter_own_network():
    """Stock BOINC contacts outside hosts, and any X server that it finds."""
    if "DIVVY_BENCH_IS_ISOLATED" not in os.environ:
        hide = 'mkdir -p /tmp/.X11-unix && mount -t tmpfs none /tmp/.X11-unix && exec "$@"'
        command = ["unshare", "--map-root-user", "--net", "--mount", "sh", "-c", hide, "sh"]
        environment = os.environ | {"DIVVY_BENCH_IS_ISOLATED": "1", "DISPLAY": ""}
        os.execvpe(command[0], [*command, sys.executable, "-B", *sys.argv], environment)
    set_interface_flags, up = 0x8914, 1
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, set_interface_flags, struct.pack("16sH22x", b"lo", up))


class Caller:
    """Takes replies as fast as it can, without reading them."""

    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port))
        self.block = bytearray(1 << 20)

    def seconds_for(self, xml):
        start = time.perf_counter()
        self.socket.sendall(
            f"<boinc_gui_rpc_request>\n{xml}\n</boinc_gui_rpc_request>\n\3".encode()
        )
        while (count := self.socket.recv_into(self.block)) and self.block[count - 1] != 3:
            pass
        assert count, "the client hung up"
        return time.perf_counter() - start


def poll(port, xml, interval, delay):
    caller = Caller(port)
    time.sleep(delay)
    while True:
        time.sleep(max(0, interval - caller.seconds_for(xml)))


@contextlib.contextmanager
def crowd(port, habits):
    processes = []
    for number in range(CALLERS):
        xml, interval = habits[number % len(habits)]
        processes.append(
            multiprocessing.Process(
                target=poll, args=(port, xml, interval, interval * number / CALLERS)
            )
        )
        processes[-1].start()
    try:
        yield
    finally:
        for process in processes:
            process.kill()
            process.join()


def sample(caller, calls):
    """Long enough to even out a virtual machine's speed, which changes from second to second."""
    times, end = [], time.monotonic() + 15
    while time.monotonic() < end:
        times.append(caller.seconds_for(next(calls)))
        time.sleep(0.01)
    return times


def measure(client):
    """In milliseconds: get_results written afresh each time, and get_cc_status in each crowd."""
    caller = Caller(client.port)
    calls = (f"<get_results>{' ' * number}</get_results>" for number in itertools.count())
    figures = {"": 1000 * statistics.median(sample(caller, calls))}
    for name, habits in CROWDS.items():
        with crowd(client.port, habits):
            times = sample(caller, itertools.repeat("<get_cc_status/>"))
        figures[name] = 1000 * statistics.quantiles(times, n=100, method="inclusive")[-1]
    return figures


def fill_queue(client, project):
    bounds = """<rsc_fpops_bound>1e18</rsc_fpops_bound>
        <rsc_memory_bound>1e7</rsc_memory_bound><rsc_disk_bound>1e8</rsc_disk_bound>"""
    project.app(TEST_APP)
    offer, project.next_reply = project.next_reply, ""
    project.task("NAME", "work 9000", workunit=bounds)
    end_of_input = project.next_reply.index("<workunit>")
    given, one = project.next_reply[:end_of_input], project.next_reply[end_of_input:]
    one = one.replace("NAME_in", "\0")
    tasks = (
        one.replace("NAME", f"search_{n:05}_of_a_usual_length_1").replace("\0", "NAME_in")
        for n in range(TASKS)
    )
    project.next_reply = offer + given + "".join(tasks)
    client.attach(project)
    client.start().await_log("Starting task", 2)
    client.tell("project_nomorework", project)


def beside_stock(report):
    enter_own_network()
    with tempfile.TemporaryDirectory() as folder:
        divvy = Client(Path(folder) / "data", os.environ)
        divvy.configure()
        divvy.prefer(max_ncpus_pct=25, disk_interval=60, suspend_cpu_usage=0, run_if_user_active=1)
        stock = Stock(divvy)
        project = suit_stock(Project("alpha", Key(Path(folder) / "key.pem")))
        figures = []
        for client in (divvy, stock):
            try:
                fill_queue(client, project) if client is divvy else client.start("--no_gpus")
                until(
                    lambda client=client: (
                        len(client.rpc("<get_simple_gui_info/>").findall(".//result[active_task]"))
                        == 2
                    )
                )
                assert len(client.rpc("<get_results/>")[0]) == TASKS
                figures.append(measure(client))
            finally:
                client.close()
        project.close()
    ours, theirs = figures
    report.judge(
        "get_results", f"{ours['']:.1f} ms; stock {theirs['']:.1f} ms", 2 * ours[""] <= theirs[""]
    )
    for name in CROWDS:
        figure = f"{ours[name]:.1f} ms; stock {theirs[name]:.1f} ms"
        report.judge(
            f"get_cc_status, 99th percentile, while {CALLERS} poll {name}", figure, ours[name] <= 20
        )


ALL = [beside_stock]
