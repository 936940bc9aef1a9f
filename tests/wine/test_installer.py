"""The installer, and what it leaves in the registry."""

import subprocess

import pytest

from waiting import until
from wine import WINDOWS, WINDOWS_APP, windows_path

STOCK_KEY = r"HKLM\Software\Space Sciences Laboratory, U.C. Berkeley\BOINC Setup"
RUN_KEY = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Run"


@pytest.fixture
def client(client, wine):
    """Its directory is the one that BOINC's installer has registered."""
    wine.output("reg", "add", STOCK_KEY, "/v", "DATADIR", "/d", windows_path(client.dir), "/f")
    yield client
    wine.output("reg", "delete", STOCK_KEY, "/f")


def test_boinc_and_divvy_keep_each_other_out_of_boincs_directory(wine, client):
    stock = WINDOWS / "tests/hold-mutex.exe"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(["wine", stock], env=wine.environment, **pipes) as holder:
        assert holder.stdout.readline().strip() == b"held"
        assert "another BOINC client is running" in wine.run(client.programs / "divvy.exe").stderr

    client.start()
    assert wine.run(stock).returncode == 1


def test_it_takes_over_boincs_data_and_leaves_them_when_removed(wine, client, project):
    [installer] = WINDOWS.glob("divvy-*-setup.exe")
    home = wine.drive_c / "Divvy"
    project.app(WINDOWS_APP, "app.exe").task("t", "work 1", "app.exe")
    wine.output(installer, "/S", r"/D=C:\Divvy")
    assert r'"C:\Divvy\bin\divvy.exe" --daemon' in wine.output("reg", "query", RUN_KEY)

    port = str(client.port)
    starting = ["wine", home / "bin/divvy.exe", "--daemon", "--gui_rpc_port", port]
    subprocess.run(starting, env=wine.environment, check=True, timeout=60)
    assert project.report("t")["exit_status"] == "0"
    wine.output(home / "bin/divvycmd.exe", "--host", f"127.0.0.1:{port}", "--quit")

    (home / "mine.txt").write_text("not the installer's")
    wine.output(home / "uninstall.exe", "/S")
    until(lambda: [path.name for path in home.iterdir()] == ["mine.txt"])
    until(lambda: "divvy" not in wine.run("reg", "query", RUN_KEY).stdout)
    assert "<project>" in (client.dir / "client_state.xml").read_text()
    assert "Computation for task t finished" in (client.dir / "stdoutdae.txt").read_text()
