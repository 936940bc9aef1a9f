"""Stands in for the service's watcher of keyboards and mice, so that a client sees all input."""

import contextlib
import socket
import tempfile
import threading
import time


class InputWatcher:
    """Nobody is at the computer until `is_in_use` is set. Make it before configuring the client."""

    def __init__(self, client):
        self.is_in_use = False
        self.folder = tempfile.TemporaryDirectory()
        self.server = socket.create_server(f"{self.folder.name}/input", family=socket.AF_UNIX)
        client.environment["DIVVY_INPUT_SOCKET"] = self.server.getsockname()
        # Whoever runs the tests may be typing in a terminal.
        client.quick_start += "<ignore_tty>/dev/</ignore_tty>"
        threading.Thread(target=self.serve, daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.server.shutdown(socket.SHUT_RDWR)
        self.server.close()
        self.folder.cleanup()

    def serve(self):
        with contextlib.suppress(OSError):
            while True:
                self.report_to(self.server.accept()[0])

    def report_to(self, link):
        with link, contextlib.suppress(OSError):
            while True:
                link.sendall(f"input {time.time() if self.is_in_use else 1}\n".encode())
                time.sleep(0.2)
