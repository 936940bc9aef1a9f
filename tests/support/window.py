"""The real divvy-manager on an X server of its own, seen through the probe and used by xdotool."""

import contextlib
import json
import os
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

from client import BUILD, DIVVY, free_port
from processes import running_in
from renderers import running
from waiting import until

MANAGER = BUILD / "bin/divvy-manager"
PATIENCE = 30
PAGES = ["GPUs", "Tasks", "Projects", "Transfers", "Notices", "Event log", "Statistics", "History"]
# Stands in for a web browser.
OPENER = '#!/bin/sh\necho "$1" >> "$HOME/opened"\n'


class Window:
    def __init__(self, home, environment):
        self.home = home
        self.settings = home / ".config/divvy/divvy-manager.conf"
        (home / "bin").mkdir(parents=True)
        (home / "bin/xdg-open").write_text(OPENER)
        (home / "bin/xdg-open").chmod(0o755)
        self.sockets = tempfile.TemporaryDirectory()
        self.environment = {
            **{name: value for name, value in environment.items() if "XDG_" not in name},
            "HOME": str(home),
            "XDG_RUNTIME_DIR": self.sockets.name,
            "PATH": f"{home / 'bin'}:{os.environ['PATH']}",
            "LC_ALL": "C.UTF-8",
            "QT_QPA_PLATFORM": "xcb",
            "QT_XCB_GL_INTEGRATION": "none",
            "QT_PLUGIN_PATH": str(BUILD / "tests/qt"),
        }
        self.process = self.probe = None
        self.clicks = 0

    def start(self, *flags, size=(1240, 800)):
        path = Path(self.sockets.name) / "probe"
        path.unlink(missing_ok=True)
        with (self.home / "output").open("a") as output:
            self.process = subprocess.Popen(
                [MANAGER, "-plugin", f"probe:{path}", *flags],
                cwd=self.home,
                env=self.environment,
                stdout=output,
                stderr=output,
            )
        until(lambda: path.exists() or self.process.poll() is not None)
        with socket.socket(socket.AF_UNIX) as link:
            until(lambda: link.connect_ex(str(path)) == 0, 10)
            link.settimeout(60)
            self.probe = link.makefile("rw")
        if size:
            self.ask("resize", *size)
        return self

    def open(self, client):
        self.start("--host", f"127.0.0.1:{client.port}", "--passwd", client.password.strip())
        self.await_text("Connected to")
        return self

    def close(self):
        """It must end with 0, and Qt must have had nothing to complain of."""
        try:
            if self.process and self.process.poll() is None:
                for _ in range(4):
                    self.keys("Escape")
                self.ask("close")
            assert not self.process or self.process.wait(30) == 0
            assert not self.process or self.output == ""
        finally:
            if self.process:
                self.process.kill()
                self.process.wait()

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process = None

    @contextlib.contextmanager
    def own_client(self, kind="client"):
        """Gives the port and the data directory of a client that the manager is to start."""
        folder = self.home / ".local/share/divvy" / kind
        try:
            yield free_port(), folder
        finally:
            for pid in running_in(folder, "divvy"):
                if os.path.realpath(f"/proc/{pid}/exe") == str(DIVVY.resolve()):
                    os.kill(pid, signal.SIGTERM)
            until(lambda: not running_in(folder))

    @property
    def output(self):
        return (self.home / "output").read_text()

    @property
    def opened(self):
        path = self.home / "opened"
        return path.read_text().split() if path.exists() else []

    def ask(self, *words):
        print(json.dumps(words), file=self.probe, flush=True)
        line = self.probe.readline()
        assert line, self.output
        return json.loads(line)[0]

    def widgets(self):
        """Those of the menu, dialog or window that is in front."""
        return self.ask("look")["widgets"]

    def matching(self, name=None, within=None, **wanted):
        if name is not None:
            wanted["name"] = name
        return [
            each
            for each in self.widgets()
            if all(each.get(key) == value for key, value in wanted.items())
            and (within is None or within in each.get("within", []))
        ]

    def find(self, name=None, **wanted):
        """Of a label and the widget that it names, this gives the widget."""
        try:
            found = until(lambda: self.matching(name, **wanted), PATIENCE)
        except TimeoutError:
            seen = [(w["name"], w.get("value")) for w in self.widgets() if w["name"]]
            raise AssertionError(f"no {name} with {wanted} among {seen}") from None
        return min(found, key=lambda each: each["kind"] == "QLabel")

    def text(self):
        return "\n".join(each["name"] for each in self.widgets())

    def await_text(self, text):
        try:
            until(lambda: text in self.text(), PATIENCE)
        except TimeoutError:
            raise AssertionError(f"no {text!r} in {self.text()!r}") from None

    def xdotool(self, *words):
        subprocess.run(["xdotool", *map(str, words)], env=self.environment, check=True)
        self.clicks += words.count("click")
        # The first answer may overtake the input.
        self.ask("nothing")
        self.ask("nothing")

    def keys(self, *keys):
        for key in keys:
            self.widgets()
            self.xdotool("key", key)

    def point_at(self, widget, x=None):
        if "id" in widget:
            self.ask("scroll", widget["id"])
            widget = self.find(id=widget["id"])
        left, top, width, height = widget["place"]
        self.xdotool("mousemove", int(left + (x or width / 2)), int(top + height / 2))

    def click(self, name, **wanted):
        widget = self.find(name, enabled=True, **wanted)
        self.point_at(widget, 10 if widget["kind"] in ("QCheckBox", "QRadioButton") else None)
        self.xdotool("click", 1)

    def menu(self, *names):
        for name in names:
            self.click(name, kind="MenuItem")

    def tray(self):
        """A context in which the desktop has one."""
        words = ["trayer", "--edge", "bottom", "--align", "left", "--height", "40"]
        return running(words, env=self.environment, stderr=subprocess.DEVNULL)

    def open_tray_menu(self):
        until(
            lambda: self.xdotool("mousemove", 15, 1580, "click", 3) or self.matching("Open Divvy")
        )

    def tray_menu(self, item):
        self.open_tray_menu()
        self.menu(item)

    def page(self, name):
        self.keys(f"ctrl+{PAGES.index(name) + 1}")

    def fill(self, name, text, **wanted):
        self.point_at(self.find(name, enabled=True, **wanted), 15)
        self.xdotool("click", 1, "key", "ctrl+a", "BackSpace", "type", "--delay", 2, "--", text)

    def box(self, name, **wanted):
        return until(lambda: [w for w in self.matching(name, **wanted) if "choices" in w])[0]

    def choose(self, name, choice, **wanted):
        box = self.box(name, **wanted)
        self.point_at(box, box["place"][2] - 10)
        self.xdotool("click", 1)
        until(lambda: self.widgets()[0]["kind"] == "QComboBoxPrivateContainer")
        self.xdotool("key", "Home", *["Down"] * box["choices"].index(choice), "Return")
        until(lambda: self.matching(id=box["id"], value=choice))

    def rows(self, table):
        return self.find(table, kind="QTableView")["rows"]

    def row(self, table, **cells):
        """Waits for a row with those cells."""

        def found():
            return [row for row in self.rows(table) if cells.items() <= row.items()]

        try:
            return until(found, PATIENCE)[0]
        except TimeoutError:
            raise AssertionError(f"no {cells} in {self.rows(table)}") from None

    def select(self, table, add=False, **cells):
        self.point_at(self.row(table, **cells))
        self.xdotool(*(["keydown", "ctrl", "click", 1, "keyup", "ctrl"] if add else ["click", 1]))

    def hold_slider(self, name, percent, **wanted):
        """Takes the knob, pulls it to where that percentage is, and does not let go."""
        slider = self.find(name, kind="divvy::manager::ShareSlider", enabled=True, **wanted)
        _, _, width, height = slider["place"]
        start = int(slider["value"])
        for step in range(4):
            part = (start + (percent - start) * step / 3) / 100
            self.point_at(slider, height / 2 + part * (width - height) + 0.5)
            if step == 0:
                self.xdotool("mousedown", 1)

    def let_go(self):
        self.xdotool("mouseup", 1)

    def drag(self, name, percent, **wanted):
        self.hold_slider(name, percent, **wanted)
        self.let_go()

    def slider(self, name, **wanted):
        return int(self.find(name, kind="divvy::manager::ShareSlider", **wanted)["value"])

    def figure(self, description, **wanted):
        return self.find(description=description, **wanted)["name"]

    def bar(self, **wanted):
        return self.find("Who has the card", **wanted)["description"]

    def await_limit(self, text, **wanted):
        """Waits until a card's sentence on what limits it has that text."""
        try:
            until(lambda: text in self.figure("What limits it now", **wanted), PATIENCE)
        except TimeoutError:
            raise AssertionError(self.figure("What limits it now", **wanted)) from None

    def remember(self, clients):
        """Writes the settings of a user who has added those computers, by their names."""
        lines = ["[General]", "format=1", 'shown=""', "hides_this_computer=true", "[computers]"]
        for number, (name, client) in enumerate(clients.items(), start=1):
            lines += [
                f"{number}\\address=127.0.0.1:{client.port}",
                f"{number}\\name={name}",
                f"{number}\\password={client.password.strip()}",
            ]
        self.settings.parent.mkdir(parents=True, exist_ok=True)
        self.settings.write_text("\n".join([*lines, f"size={len(clients)}", ""]))
        return self
