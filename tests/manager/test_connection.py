"""Finding, starting, losing and remembering clients."""

import contextlib
import os
import signal
import socket
import subprocess

import pytest

from client import BUILD, Client, free_port
from processes import running_in
from waiting import until
from window import MANAGER


@contextlib.contextmanager
def own_client(window, kind):
    """Gives the port and the data directory of a client that the manager is to start."""
    folder = window.home / ".local/share/divvy" / kind
    try:
        yield free_port(), folder
    finally:
        for pid in running_in(folder, "divvy"):
            if os.path.realpath(f"/proc/{pid}/exe") == str((BUILD / "bin/divvy").resolve()):
                os.kill(pid, signal.SIGTERM)
        until(lambda: not running_in(folder))


@pytest.mark.parametrize(
    ("button", "kind", "sign"),
    [("Start Divvy", "client", "No GPU was found"), ("Try the demo", "demo", "Share of Primes")],
    ids=["client", "demo"],
)
def test_a_first_run_starts_a_client_that_outlives_the_window(window, button, kind, sign):
    with own_client(window, kind) as (port, folder):
        window.start("--host", f"localhost:{port}").click(button)
        window.await_text(sign)
        window.close()

        assert running_in(folder, "divvy")
        window.start("--host", f"localhost:{port}").await_text(sign)
        window.menu("File", "Shut down the client…")
        window.click("Shut down", kind="QPushButton")
        window.await_text("is lost")
        window.click("What now?")
        window.find(button)


def test_a_client_that_cannot_start_says_why(window):
    with own_client(window, "demo") as (port, folder):
        (folder / "projects").mkdir(parents=True)
        window.start("--host", f"localhost:{port}").click("Try the demo")
        window.await_text("holds BOINC data")
        window.find("Try the demo")


def test_it_reconnects_by_itself_and_a_frozen_client_does_not_freeze_it(client, project, window):
    window.open(client.start()).find("Share of alpha")
    client.process.send_signal(signal.SIGSTOP)
    try:
        window.drag("Use at most", 40)
        window.page("Event log")
        window.row("Event log", Message="Initialization completed")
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


def test_computers_are_remembered_and_a_password_only_on_request(client, window):
    other = Client(client.dir.with_name("other"), client.environment)
    other.configure("<max_percent>20</max_percent>")
    settings = window.home / ".config/divvy/divvy-manager.conf"

    def log_in(to, keep):
        window.fill("Name or address", f"127.0.0.1:{to.port}")
        window.fill("Password", to.password.strip())
        if keep:
            window.click("Remember the password, unencrypted")
        window.click("Connect")
        window.await_text(f"Connected to Divvy on 127.0.0.1:{to.port}")

    with contextlib.closing(other.start()):
        window.start("--host", f"127.0.0.1:{client.start().port}", "--passwd", "guess")
        window.click("Enter the password…")
        log_in(client, keep=False)
        window.keys("ctrl+o")
        log_in(other, keep=True)
        window.close()
        assert settings.stat().st_mode & 0o077 == 0
        assert client.password.strip() not in settings.read_text()

        window.start()
        assert window.slider("Use at most") == 20
        window.menu("File", "Recent computers", f"127.0.0.1:{client.port}")
        window.await_text("wants its password")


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
