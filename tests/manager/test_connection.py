"""Finding, starting, losing and remembering clients."""

import contextlib
import signal
import socket
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest

from client import Client, free_port
from processes import running_in
from waiting import until
from window import MANAGER


def test_a_first_run_starts_a_client_that_outlives_the_window(window):
    with window.own_client() as (port, folder):
        window.start("--host", f"localhost:{port}").click("Start Divvy")
        window.row("Known sites", Name="Einstein@Home")
        window.keys("Escape")
        window.await_text("No GPU was found")
        window.close()

        assert running_in(folder, "divvy")
        window.start("--host", f"localhost:{port}").click("Add a project…")
        window.click("Cancel")
        window.menu("File", "Shut down the client…")
        window.click("Shut down", kind="QPushButton")
        window.await_text("you have shut the client down")
        window.click("What now?")
        window.await_text("as you left them")


@pytest.mark.parametrize("is_killed", [False, True], ids=["closed", "killed"])
def test_the_demo_is_marked_leaves_the_port_free_and_ends_with_the_window(window, is_killed):
    with window.own_client("demo") as (port, folder):
        window.start("--host", f"localhost:{port}").click("Try the demo")
        window.find("Share of Primes")
        window.await_text("This is the demo")
        assert window.ask("title") == "The demo \N{EN DASH} Divvy"
        socket.create_server(("127.0.0.1", port)).close()

        window.drag("Share of Primes", 45)
        until(lambda: window.figure("Share of Heat, asked") == "15%")
        window.kill() if is_killed else window.close()
        until(lambda: not running_in(folder))


def tunnels():
    return {name: SimpleNamespace(port=free_port(), password="x") for name in ("attic", "shed")}


@pytest.mark.alone
def test_at_login_the_client_gets_the_usual_port_and_not_that_of_a_tunnel(window):
    with window.own_client() as (_, folder):
        window.remember(tunnels()).start("--autostart")
        pid = min(until(lambda: running_in(folder, "divvy")))
        assert "--gui_rpc_port\x0031416\x00" in Path(f"/proc/{pid}/cmdline").read_text()


@pytest.mark.alone
def test_at_login_it_is_for_this_computer_and_shows_a_start_that_fails(window):
    with window.own_client() as (_, folder), window.tray():
        folder.parent.mkdir(parents=True)
        folder.write_text("in the way")
        window.remember(tunnels()).start("--autostart", size=None)
        window.await_text("cannot be made")
        assert window.ask("title") == "This computer \N{EN DASH} Divvy"
        window.kill()


def test_a_client_that_cannot_start_says_why(window):
    with window.own_client("demo") as (port, folder):
        (folder / "projects").mkdir(parents=True)
        window.start("--host", f"localhost:{port}").click("Try the demo")
        window.await_text("holds BOINC data")
        window.find("Try the demo")


def test_it_reconnects_by_itself_and_a_frozen_client_does_not_freeze_it(client, project, window):
    client.start().await_log("Scheduler request completed")
    window.open(client).page("Event log")
    window.row("Event log", Message="Initialization completed")
    window.page("GPUs")
    client.process.send_signal(signal.SIGSTOP)
    try:
        window.drag("Use at most", 40)
        window.page("Projects")
        window.row("Projects", Project="alpha")
    finally:
        client.process.send_signal(signal.SIGCONT)
    until(lambda: client.gpus()[0]["max_percent"] == 40)

    client.stop(signal.SIGKILL)
    window.await_text("is lost")
    window.page("GPUs")
    assert not window.find("Use at most")["enabled"]
    client.configure("<max_percent>55</max_percent>")
    client.start()
    until(lambda: window.slider("Use at most") == 55)
    assert "is lost" not in window.text()


def test_computers_are_remembered_and_a_password_only_if_wanted(client, window):
    other = Client(client.dir.with_name("other"), client.environment)
    other.configure("<max_percent>20</max_percent>")

    def log_in(to, keep):
        window.fill("Address", f"127.0.0.1:{to.port}")
        window.fill("Password", to.password.strip())
        if not keep:
            window.click("Remember the password, unencrypted")
        window.click("Connect")
        window.await_text(f"Connected to Divvy on 127.0.0.1:{to.port}")

    with contextlib.closing(other.start()):
        window.start("--host", f"127.0.0.1:{client.start().port}", "--passwd", "guess")
        window.await_text("refuses that password")
        window.click("Enter the password…")
        log_in(client, keep=False)
        window.keys("ctrl+o")
        log_in(other, keep=True)
        window.close()
        assert window.settings.stat().st_mode & 0o077 == 0
        assert client.password.strip() not in window.settings.read_text()

        window.start("--host", f"127.0.0.1:{other.port}")
        assert window.slider("Use at most") == 20
        window.menu("File", "Go to a computer", f"127.0.0.1:{client.port}")
        window.await_text("wants its password")


def test_a_strange_client_on_this_computer_is_named_as_what_keeps_divvy_from_starting(
    client, window
):
    window.start("--host", f"localhost:{client.start().port}")
    window.await_text("If that client is BOINC, exit it")


def test_a_client_without_a_password_needs_none(client, window):
    client.write("gui_rpc_auth.cfg", "")
    window.start("--host", f"127.0.0.1:{client.start().port}").await_text("Connected to")


def test_a_server_that_is_no_client_does_no_harm(window):
    with socket.create_server(("127.0.0.1", 0)) as server:
        window.start("--host", f"127.0.0.1:{server.getsockname()[1]}").await_text("Connecting to")
        with server.accept()[0] as caller:
            caller.recv(1000)
            caller.sendall(b"<html>\xff\0\3\3<update>\3")
            window.await_text("Welcome to Divvy")


def test_a_wrong_flag_is_explained(window):
    done = subprocess.run(
        [MANAGER, "--host", "rig:port"], env=window.environment, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (1, 'divvy-manager: "port" is not a port\n')
