"""Virtual machines and containers: what belongs to a task, and what to none."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

from client import NO_SANDBOX, folder_name
from landlock import needs_landlock
from python_apps import in_plan_class, python_app
from waiting import stays, until

# As VirtualBox does: the first wrapper starts a service, which starts every wrapper's machine.
SERVICE = """
import os, socket, subprocess, sys
with socket.socket(socket.AF_UNIX) as server:
    server.bind(sys.argv[1])
    server.listen()
    while True:
        asking, _ = server.accept()
        machine = subprocess.Popen(["/usr/bin/python3", "-c", asking.recv(999).decode()])
        asking.send(str(machine.pid).encode())
"""
MACHINE = "import time; held = b'x' * (200 << 20); time.sleep(600)"


def state_of(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
    except FileNotFoundError:
        return "Z"


@pytest.fixture
def unsandboxed(client):
    client.sandbox = NO_SANDBOX
    client.configure()
    return client


@pytest.fixture
def virtualbox(unsandboxed, project):
    """Gives a function that offers a wrapper, with its code for when it is told to quit."""
    notes = unsandboxed.scratch

    def offer(on_quit="pass"):
        project.app(
            python_app(f"""
                import socket
                os.chdir("{notes}")
                if not os.path.exists("service"):
                    service = subprocess.Popen(
                        ["/usr/bin/python3", "-c", {SERVICE!r}, "socket"], start_new_session=True
                    )
                    open("service", "w").write(str(service.pid))
                line = socket.socket(socket.AF_UNIX)
                while line.connect_ex("socket"):
                    time.sleep(0.05)
                line.send({MACHINE.encode()!r})
                machine = line.recv(99).decode()
                os.chdir(os.environ["PWD"])
                open("machine.new", "w").write(machine)
                os.rename("machine.new", "machine")

                def on_order(order):
                    if order == "<quit/>":
                        {on_quit}
                    if order == "<abort/>":
                        time.sleep(0.5)
                        open("{notes}/aborted", "w")
                serve(f"<other_pid>{{machine}}</other_pid>", on_order=on_order)
                finish()
            """)
        )

    yield offer
    if (notes / "service").exists():
        os.killpg(int((notes / "service").read_text()), signal.SIGKILL)


def machine_of(client, task):
    """Once the client counts its memory as the task's."""
    until(lambda: int(client.task(task).get("working_set_size", 0)) > 200 << 20)
    return int((client.slot(task) / "machine").read_text())


def test_a_task_ends_its_own_machine_and_no_other_nor_their_service(client, project, virtualbox):
    virtualbox()
    in_plan_class(project.task("first"), "vbox64")
    client.start()
    until((client.slot("first") / "machine").exists)
    in_plan_class(project.task("second"), "vbox64").ask(client)
    first, second = machine_of(client, "first"), machine_of(client, "second")
    assert int(client.task("first")["working_set_size"]) < 300 << 20

    (client.slot("first") / "go").touch()
    assert project.report("first")["exit_status"] == "0"
    assert (state_of(first), state_of(second)) == ("Z", "S")
    client.tell("abort_result", project, "second")
    until(lambda: state_of(second) == "Z")
    client.stop()
    client.start()
    assert state_of((client.scratch / "service").read_text()) == "S"


@pytest.mark.parametrize(
    ("how", "seconds"), [(signal.SIGTERM, 12), (signal.SIGKILL, 3)], ids=["exit", "death"]
)
def test_a_machine_has_the_time_to_save_itself(client, project, virtualbox, how, seconds):
    virtualbox(on_quit=f"time.sleep({seconds}); open('saved', 'w')")
    in_plan_class(project.task("t"), "vbox64")
    slot = client.start().slot("t")
    until((slot / "machine").exists)

    client.stop(how)
    until((slot / "saved").exists, 20)


@pytest.mark.parametrize("call", ["project_reset", "project_detach"])
def test_a_wrapper_may_take_its_machine_down_when_its_project_goes(
    client, project, virtualbox, call
):
    virtualbox()
    in_plan_class(project.task("t"), "vbox64")
    machine = machine_of(client.start(), "t")

    client.tell(call, project)
    assert (client.scratch / "aborted").exists()
    assert state_of(machine) == "Z"


def test_a_machine_does_not_outlive_its_keeper(client, project, virtualbox):
    virtualbox()
    in_plan_class(project.task("t"), "vbox64")
    machine = machine_of(client.start(), "t")

    wrapper = Path(f"/proc/{client.task('t')['pid']}/stat").read_text()
    os.kill(int(wrapper.rpartition(")")[2].split()[1]), signal.SIGKILL)
    until(lambda: state_of(machine) == "Z")


def test_a_task_without_the_sandbox_goes_on_from_an_output_in_its_slot(unsandboxed, project):
    client = unsandboxed
    project.app(python_app("print('run', file=open('out', 'a'), flush=True); serve(); finish()"))
    project.task("t", refs="<copy_file/>")
    slot = client.start().slot("t")
    until((slot / "out").exists)

    client.stop()
    client.start()
    until(lambda: (slot / "out").exists() and (slot / "out").read_text() == "run\nrun\n")
    assert "an earlier copy" not in client.log


@needs_landlock
def test_an_app_in_the_sandbox_cannot_claim_a_process(client, project):
    if client.sandbox:
        pytest.skip("the tests are built in a home directory, and so run without the sandbox")
    with subprocess.Popen(["sleep", "600"]) as stranger:
        try:
            status = f"<other_pid>{stranger.pid}</other_pid><fraction_done>0.5</fraction_done>"
            project.app(python_app(f"serve({status!r}); finish()")).task("t")
            client.start()
            until(lambda: client.task("t").get("fraction_done") == "0.500000")
            (client.slot("t") / "go").touch()
            project.report("t")
            assert stranger.poll() is None
        finally:
            stranger.kill()


def test_of_four_wrappers_that_each_report_two_fifths_of_the_memory_two_run(client, project):
    client.prefer(ram_max_used_busy_pct=90, ram_max_used_idle_pct=90)
    memory = float(client.start().rpc("<get_host_info/>").findtext(".//m_nbytes"))
    project.app(python_app(f"serve('<wss>{0.4 * memory}</wss>')")).tasks(4).ask(client)

    until(lambda: sum(task["code"] == "memory" for task in client.explain()["tasks"]) == 2)
    assert len(client.await_running(2)) == 2


def test_a_failure_for_want_of_vt_x_is_told_to_servers_and_apps(unsandboxed, project):
    project.app("echo ERR_CPU_VM_EXTENSIONS_DISABLED >&2; exit 1").task("t")
    in_plan_class(project, "vbox64")
    unsandboxed.start()

    project.report("t")
    told = [each.findtext("host_info/p_vm_extensions_disabled") for each in project.requests]
    assert (told[0], told[-1]) == ("0", "1")


@pytest.fixture
def docker(unsandboxed, tmp_path):
    """Gives the commands so far."""
    folder = Path(__file__).parents[2] / "support/bin/containers"
    path = f"{folder}:{unsandboxed.environment['PATH']}"
    unsandboxed.environment |= {"PATH": path, "TEST_DOCKER": str(tmp_path)}
    unsandboxed.quick_start = "<skip_cpu_benchmarks/><dont_use_vbox/>"
    unsandboxed.configure()
    # Podman would be preferred.
    (tmp_path / "podman").symlink_to("/bin/false")
    unsandboxed.environment["PATH"] = f"{tmp_path}:{path}"
    (tmp_path / "commands").touch()
    return lambda: (tmp_path / "commands").read_text().splitlines()


def test_no_container_computes_on_or_stays_once_its_task_does_not(
    client, project, docker, tmp_path
):
    prefix = f"boinc__{folder_name(project.url)}__"
    (tmp_path / "ps").write_text(f"{prefix}old\nboinc__elsewhere__t\nmy_database")
    (tmp_path / "images").write_text(f"localhost/{prefix}old_wu\ndebian")
    in_plan_class(project.app(python_app("serve()")).task("T"), "docker")
    client.start().await_running(1)

    os.kill(int(until(lambda: client.task("T")["pid"].strip("0") and client.task("T")["pid"])), 9)
    until(lambda: f"pause {prefix}t" in docker())
    client.tell("suspend_result", project, "T")
    client.tell("abort_result", project, "T")
    until(lambda: f"image rm {prefix}t_wu" in docker())
    assert stays(docker, 0.5)
    assert {command for command in docker() if "rm" in command.split()} == {
        f"rm -f {prefix}old",
        f"image rm {prefix}old_wu",
        f"rm -f {prefix}t",
        f"image rm {prefix}t_wu",
    }


def test_a_container_is_throttled_by_its_engine_unknown_to_its_wrapper(client, project, docker):
    client.prefer(cpu_usage_limit=50)
    app = python_app("serve(on_order=lambda order: print(order, file=sys.stderr, flush=True))")
    in_plan_class(project.app(app).task("t"), "docker")
    errors = client.start().slot("t") / "stderr.txt"
    name = f"boinc__{folder_name(project.url)}__t"

    until(lambda: f"pause {name}" in docker())
    until(lambda: state_of(client.task("t")["pid"]) == "T")
    client.tell("suspend_result", project, "t")
    until(lambda: "<suspend/>" in errors.read_text())
    assert (docker()[-1], errors.read_text()) == (f"unpause {name}", "<suspend/>\n")
