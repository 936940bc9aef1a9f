"""GUI RPC: who may call what, and Debian's boinccmd as a caller."""

import socket

import pytest

from client import BUILD, TEST_APP, Connection
from processes import running_in
from project import md5
from waiting import until

SET_MAX = "<set_gpu_policy><max_percent>5</max_percent></set_gpu_policy>"


def test_the_password_is_made_random_and_private(client):
    client.start()

    assert len(client.password) == 32
    assert (client.dir / "gui_rpc_auth.cfg").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("call", [SET_MAX, "<quit/>", "<set_run_mode><never/></set_run_mode>"])
def test_nothing_changes_without_the_password(client, call):
    client.start()
    with Connection(client.port) as connection:
        assert connection.call(call)[0].tag == "unauthorized"

    assert client.gpus()[0]["max_percent"] == 100
    assert client.rpc("<get_cc_status/>").findtext("cc_status/task_mode") == "2"


def test_a_wrong_password_or_another_connections_nonce_is_refused(client):
    client.start()
    with Connection(client.port) as first, Connection(client.port) as second:
        proof = md5((first.call("<auth1/>").findtext("nonce") + client.password).encode())
        second.call("<auth1/>")
        assert (
            second.call(f"<auth2><nonce_hash>{proof}</nonce_hash></auth2>")[0].tag == "unauthorized"
        )
        assert first.log_in("guess") == "unauthorized"

    done = client.run_tool(BUILD / "bin/divvycmd", "--passwd", "guess", "set-gpu", "--max", "5")
    assert done.returncode == 1
    assert "the password is wrong" in done.stderr


def test_a_browsers_request_is_refused_even_without_a_password(client):
    client.write("gui_rpc_auth.cfg", "\n")
    client.start()
    with socket.create_connection(("127.0.0.1", client.port)) as browser:
        body = f"<boinc_gui_rpc_request>{SET_MAX}</boinc_gui_rpc_request>\3"
        browser.sendall(f"POST / HTTP/1.1\r\nHost: localhost\r\n\r\n{body}".encode())
        assert b"<error>" in browser.recv(1000)

    assert client.gpus()[0]["max_percent"] == 100


def test_a_silent_or_endless_caller_holds_up_nobody(client):
    client.start()
    with Connection(client.port) as silent, Connection(client.port) as endless:
        silent.socket.sendall(b"<boinc_gui_rpc_request>")
        with pytest.raises(ConnectionError):
            endless.call("x" * 10_000_000)
        assert client.gpus()


def test_divvycmd_says_when_no_client_runs(client):
    done = client.run_tool(BUILD / "bin/divvycmd", "gpus")

    assert done.returncode == 1
    assert f"cannot connect to 127.0.0.1 on port {client.port}" in done.stderr


def test_boinccmd_shows_and_controls_tasks(client, project, boinccmd):
    project.app(TEST_APP, gpus=1).task("first", "work 600").task("second", "work 600")
    client.start()
    client.pid("first")

    assert "active_task_state: EXECUTING" in boinccmd("--get_tasks")
    assert f"master URL: {project.url}" in boinccmd("--get_project_status")
    assert "name: second_wu" in boinccmd("--get_state")
    assert client.gpus()[0]["name"] in boinccmd("--get_host_info")
    assert "Starting task first on ATI 0, units 1-3" in boinccmd("--get_messages")

    boinccmd("--task", project.url, "first", "abort")
    assert project.report("first")["exit_status"] == "203"
    client.pid("second")
    boinccmd("--set_gpu_mode", "never")
    until(lambda: not running_in(client.dir / "slots"))
    assert "current mode: never" in boinccmd("--get_cc_status")
    boinccmd("--quit")
    assert client.process.wait(60) == 0
