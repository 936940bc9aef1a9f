"""Debian's boinccmd and divvycmd, run in step so that both get the very same replies."""

import socket
import subprocess
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from xml.etree import ElementTree

from client import BUILD

TOOLS = {"boinccmd": BUILD / "stock/usr/bin/boinccmd", "divvycmd": BUILD / "bin/divvycmd"}


@dataclass
class Outcome:
    status: int
    output: str


def receive(connection):
    """A message, or nothing once the other end has hung up."""
    message = b""
    with suppress(ConnectionResetError):
        while not message.endswith(b"\3") and (more := connection.recv(1 << 16)):
            message += more
    return message


def meaning(request):
    """Each tool gives its own version, and that is all that may differ."""
    root = ElementTree.fromstring(request[:-1]) if request else ElementTree.Element("hang-up")
    fields = [(each.tag, (each.text or "").strip()) for each in root.iter()]
    return fields[:2] if root.find("exchange_versions") is not None else fields


def run_both(words, answer, folder):
    """Fails unless the tools ask, print and exit alike. `answer` gets each tool's request."""
    with ExitStack() as stack:
        processes, callers = [], {}
        for name, tool in TOOLS.items():
            listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
            listener.settimeout(30)
            command = [tool, "--host", f"127.0.0.1:{listener.getsockname()[1]}", *words]
            processes.append(subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE))
            stack.enter_context(processes[-1])
            stack.callback(processes[-1].kill)
            callers[name] = stack.enter_context(listener.accept()[0])
            callers[name].settimeout(30)
        while any((requests := {name: receive(each) for name, each in callers.items()}).values()):
            theirs, ours = (meaning(each) for each in requests.values())
            assert ours == theirs, f"{words}: divvycmd asks {ours}, and boinccmd {theirs}"
            if not (reply := answer(requests)):
                break
            for caller in callers.values():
                caller.sendall(reply)
        for caller in callers.values():
            caller.close()
        outputs = [each.communicate(timeout=30)[0].decode() for each in processes]
        theirs, ours = map(Outcome, (each.returncode for each in processes), outputs)
    assert ours == theirs, f"{words}:\ndivvycmd: {ours}\nboinccmd: {theirs}"
    return theirs


def run_against(client, leader, words, folder):
    """The client gets the requests of the tool named `leader`."""
    with socket.create_connection(("127.0.0.1", client.port), timeout=30) as connection:

        def relay(requests):
            connection.sendall(requests[leader])
            return receive(connection)

        return run_both(words, relay, folder)
