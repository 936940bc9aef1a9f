"""The manager as the installer leaves it, used with a real mouse. SCREENSHOTS may name a folder."""

import contextlib
import os
import socket
import struct
import subprocess
from pathlib import Path

import pytest

from client import Connection, free_port
from kernel_log import next_shares
from processes import running_in
from project import Project
from tolerance import about, expect
from waiting import until
from window import Window
from wine import (
    WINDOWS,
    await_reaping,
    installer,
    one_nvidia_card,
    pocl,
    simulated_drivers,
    windows_path,
    wine_prefix,
)

pytestmark = pytest.mark.alone

RUN_KEY = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Run"


class WindowsWindow(Window):
    def __init__(self, home, wine):
        super().__init__(home, {})
        self.wine = wine
        self.programs = wine.profile / "AppData/Local/Programs/Divvy/bin"
        # Wine passes on Qt's variables only under this prefix.
        plugins = {"WINEQT_PLUGIN_PATH": windows_path(WINDOWS / "tests/qt")}
        self.environment = wine.environment | plugins
        self.port = free_port()
        self.relay = None

    def start(self, *flags, size=(1240, 800)):
        probe = f"probe-{free_port()}"
        command = ["wine", self.programs / "divvy-manager.exe", "-plugin", f"probe:{probe}"]
        command += ["--host", f"localhost:{self.port}", *flags]
        with (self.home / "output").open("a") as output:
            self.process = subprocess.Popen(
                command, cwd=self.home, env=self.environment, stdout=output, stderr=output
            )
        link, relays_end = socket.socketpair()
        with link, relays_end:
            self.relay = subprocess.Popen(
                ["wine", WINDOWS / "tests/pipe-relay.exe", probe],
                env=self.environment,
                stdin=relays_end,
                stdout=relays_end,
            )
            link.settimeout(60)
            self.probe = link.makefile("rw", encoding="utf-8")
        if size:
            self.ask("resize", *size)
        return self

    def photograph(self, name):
        if folder := os.environ.get("SCREENSHOTS"):
            path = Path(folder) / f"{self.wine.profile.name} {name}.png"
            assert self.ask("picture", windows_path(path))

    def close(self):
        """It has a tray to stay in, and the client outlives it."""
        for process in (self.process, self.relay):
            if process:
                process.kill()
                process.wait()
        self.wine.run("taskkill", "/im", "divvy.exe")
        until(lambda: not running_in(self.wine.drive_c / "ProgramData"))


def set_dialog_font(wine):
    """Wine's is only an alias. Qt then takes a font for formulas, too tall for any field."""
    logfont = struct.pack("<5i8x64s", -12, 0, 0, 0, 400, "DejaVu Sans".encode("utf-16-le"))
    metrics = r"HKCU\Control Panel\Desktop\WindowMetrics"
    for name in ("IconFont", "MessageFont", "MenuFont", "StatusFont"):
        wine.output(
            "reg", "add", metrics, "/v", name, "/t", "REG_BINARY", "/d", logfont.hex(), "/f"
        )


@pytest.fixture(scope="module", params=["volunteer", "José Núñez"])
def computer(request, tmp_path_factory):
    """A new Windows, on which that user has run the installer and nothing else."""
    if not (WINDOWS / "tree/bin/divvy-manager.exe").exists():
        pytest.skip("the manager is not built for Windows; win_build/build does that")
    with wine_prefix(tmp_path_factory.mktemp("computer"), request.param) as wine:
        set_dialog_font(wine)
        wine.output(installer(), "/S")
        # By default a client whose project does not answer tries a site on the Internet.
        (wine.drive_c / "ProgramData/Divvy/cc_config.xml").write_text(
            "<cc_config><options><dont_contact_ref_site/></options></cc_config>"
        )
        yield wine


@pytest.fixture
def window(computer, tmp_path):
    with contextlib.closing(WindowsWindow(tmp_path / "home", computer)) as window:
        yield window


def offer_project(site):
    site.app(WINDOWS / "tests/gate/opencl-load.exe", "app.exe", gpus=1, gpu_type="NVIDIA")
    site.task("first", "", "app.exe")
    site.files["get_project_config.php"] = b"<project_config><name>Stars</name></project_config>"
    site.files["create_account.php"] = (
        b"<account_out><authenticator>k</authenticator></account_out>"
    )


def test_it_starts_a_client_adds_a_project_and_a_drag_changes_the_tasks_share(
    computer, window, key, tmp_path
):
    data = computer.drive_c / "ProgramData/Divvy"
    assert list(computer.profile.rglob("Start Menu/Programs/Divvy/Divvy.lnk"))
    with contextlib.closing(Project("Stars", key)) as site, simulated_drivers(computer):
        offer_project(site)
        window.environment |= one_nvidia_card(window.environment, tmp_path)
        window.start().find("Start Divvy")
        window.photograph("1 welcome")
        window.click("Start Divvy")
        window.fill("Web address", site.url)
        window.find("Web address", value=site.url)
        window.photograph("2 add a project")
        window.click("Next")
        window.fill("E-mail address", "me@example.org")
        window.fill("Password", "secret")
        window.fill("Password again", "secret")
        window.click("Add")
        window.click("Use half of it")

        kernels = data / "slots/0/kernels"
        expect(lambda: next_shares([kernels]), [about(0.5)])
        window.photograph("3 half")
        window.drag("Use at most", 20)
        expect(lambda: next_shares([kernels]), [about(0.2)])
        window.await_limit("Held to 20%")
        window.photograph("4 a fifth")
        window.keys("F1")
        window.photograph("5 manual")
        window.close()


def test_at_login_it_starts_the_client_from_the_tray_and_the_start_menu_shows_it(computer, window):
    assert computer.value(RUN_KEY, "Divvy").endswith('divvy-manager.exe" --autostart')
    data = computer.drive_c / "ProgramData/Divvy"
    window.start("--autostart", size=None)

    def log_in():
        with contextlib.suppress(OSError), Connection(window.port) as connection:
            return connection.log_in((data / "gui_rpc_auth.cfg").read_text())

    assert until(log_in) == "authorized"
    assert window.widgets() == []
    computer.output(window.programs / "divvy-manager.exe")
    window.await_text("Connected to Divvy")


def test_the_first_click_shows_the_demo_and_closing_the_window_ends_it(computer, window):
    window.environment |= pocl()
    window.start().click("Try the demo")
    window.await_text("This is the demo")
    folder = computer.profile / "AppData/Local/Divvy demo"
    results = folder / "divvy_demo/primes/results.txt"
    until(lambda: results.exists() and results.read_text().split()[1:2] == ["valid"], 120)
    window.find("Share of Primes")
    window.photograph("6 demo")

    window.ask("close")
    until(lambda: not running_in(folder))


def upgrade_under(window):
    """What the installer starts would keep a pipe open."""
    subprocess.run(["wine", installer(), "/S"], env=window.environment, check=True, timeout=120)
    await_reaping(window.process)


def end_manager(computer):
    return computer.run("taskkill", "/f", "/im", "divvy-manager.exe").returncode == 0


def test_an_upgrade_starts_a_manager_without_a_client_again(computer, window):
    window.start().find("Start Divvy")

    upgrade_under(window)
    assert end_manager(computer)
    assert not running_in(computer.drive_c / "ProgramData")


def test_an_upgrade_starts_the_manager_and_its_client_again(computer, window):
    log = computer.drive_c / "ProgramData/Divvy/stdoutdae.txt"
    window.start().click("Start Divvy")
    until(lambda: log.exists() and "Initialization completed" in log.read_text())
    window.await_text("Connected to Divvy")
    starts = log.read_text().count("Initialization completed")

    try:
        upgrade_under(window)
        until(lambda: log.read_text().count("Initialization completed") == starts + 1)
    finally:
        has_run = end_manager(computer)
    assert has_run
