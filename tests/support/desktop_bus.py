"""A real message bus, with stand-ins for the services that know when there was input."""

import contextlib
import subprocess
import threading

from jeepney import HeaderFields, MessageType, new_method_return
from jeepney.bus_messages import message_bus
from jeepney.io.blocking import open_dbus_connection

from renderers import running


@contextlib.contextmanager
def service(name, answer):
    """Gives the address of a bus on which `answer(member, arguments)` serves that name."""
    command = ["dbus-daemon", "--session", "--nofork", "--print-address"]
    with running(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as daemon:
        address = daemon.stdout.readline().strip()
        connection = open_dbus_connection(address)
        connection.send_and_get_reply(message_bus.RequestName(name))

        def serve():
            with contextlib.suppress(ConnectionError), connection:
                while call := connection.receive():
                    if call.header.message_type == MessageType.method_call:
                        reply = answer(call.header.fields[HeaderFields.member], call.body)
                        connection.send(new_method_return(call, *reply))

        threading.Thread(target=serve, daemon=True).start()
        yield address


def mutter(idle_seconds):
    """GNOME's idle monitor."""
    return service("org.gnome.Mutter.IdleMonitor", lambda *_: ("t", (int(1000 * idle_seconds()),)))


def logind(session):
    """`session` holds the properties of the seat's session, each with its signature."""
    seat = {"ActiveSession": ("(so)", ("1", "/org/freedesktop/login1/session/_31"))}
    return service("org.freedesktop.login1", lambda _, names: ("v", ((seat | session)[names[1]],)))
