"""Callers from other addresses, in a network of the test's own."""

import fcntl
import socket
import struct

import pytest

from client import Connection
from mounts import with_mounted

HOST, FRIEND, STRANGER = "192.0.2.1", "192.0.2.2", "192.0.2.3"


@pytest.fixture
def addresses(own_network):
    set_address = 0x8916
    with socket.socket() as any_socket:
        for number, address in enumerate([HOST, FRIEND, STRANGER]):
            request = struct.pack(
                "16sH2x4s16x", f"lo:{number}".encode(), socket.AF_INET, socket.inet_aton(address)
            )
            fcntl.ioctl(any_socket, set_address, request)


def first_answer(client, source, call="<get_cc_status/>"):
    try:
        with Connection(client.port, HOST, source) as connection:
            return connection.call(call)[0].tag
    except ConnectionRefusedError:
        return "not listening"
    except ConnectionError:
        return "hung up"


def test_other_computers_get_only_what_the_settings_allow(addresses, client):
    client.start()
    assert first_answer(client, FRIEND) == "not listening"
    with Connection(client.port, "::1") as connection:
        assert connection.call("<get_cc_status/>")[0].tag == "cc_status"

    client.write("remote_hosts.cfg", f"\ufeff# {STRANGER}\r\n; old\r\n {FRIEND}  # laptop\r\n")
    client.rpc("<read_cc_config/>")
    assert first_answer(client, STRANGER, "<auth1/>") == "hung up"
    assert f"Refused a GUI RPC connection from {STRANGER}" in client.log
    for call in ("<get_cc_status/>", "<subscribe/>", "<no_such_call/>", "<quit/>"):
        assert first_answer(client, FRIEND, call) == "unauthorized"
    with Connection(client.port, HOST, FRIEND) as connection:
        assert connection.log_in(client.password) == "authorized"
        assert connection.call("<get_cc_status/>")[0].tag == "cc_status"

    client.write("remote_hosts.cfg", "")
    assert first_answer(client, FRIEND) == "hung up"
    client.configure(options="<allow_remote_gui_rpc>1</allow_remote_gui_rpc>")
    client.rpc("<read_cc_config/>")
    assert first_answer(client, STRANGER) == "unauthorized"
    client.configure()
    client.rpc("<read_cc_config/>")
    assert first_answer(client, STRANGER) == "not listening"


def test_a_listed_name_stands_for_its_addresses(addresses, client, tmp_path):
    (tmp_path / "hosts").write_text(f"{FRIEND} laptop\n")
    client.write("remote_hosts.cfg", "laptop\n")
    client.start(through=with_mounted(tmp_path / "hosts", "/etc/hosts"))
    client.await_log("GUI RPCs are allowed from laptop")

    assert first_answer(client, FRIEND) == "unauthorized"
    assert first_answer(client, STRANGER) == "hung up"


def test_a_computer_that_keeps_giving_wrong_passwords_is_locked_out_for_a_minute(
    addresses, client, clock
):
    def log_in(source, password):
        with Connection(client.port, HOST, source) as connection:
            return connection.log_in(password)

    client.configure(options="<allow_remote_gui_rpc/>")
    client.start()
    assert {log_in(STRANGER, "wrong") for _ in range(30)} == {"unauthorized"}
    assert first_answer(client, STRANGER, "<auth1/>") == "error"
    assert log_in(FRIEND, client.password) == "authorized"
    clock.let_pass(61)
    assert log_in(STRANGER, client.password) == "authorized"
