"""The installer, and what it leaves in the registry."""

import os
import shutil
import socket
import subprocess

import pytest

from renderers import running
from waiting import until
from wine import WINDOWS, WINDOWS_APP, await_reaping, installer, windows_path

BERKELEY = r"Software\Space Sciences Laboratory, U.C. Berkeley"
STOCK_KEY = rf"HKLM\{BERKELEY}\BOINC Setup"
STOCK_MANAGER_KEY = rf"HKCU\{BERKELEY}\BOINC Manager"
SERVICE_KEY = r"HKLM\System\CurrentControlSet\Services\BOINC"
RUN_KEY = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Run"
OWN_KEY = r"HKCU\Software\Divvy"
SILENTLY = ("/S", r"/D=C:\Divvy")
FILE_FAILED, CANNOT_WRITE, STOCK_SERVICE, STOCK_RUNS, DIVVY_RUNS = 2, 3, 4, 5, 6
OTHER_FILES, BAD_OPTION = 7, 8


@pytest.fixture
def stock(client, wine):
    """The client's directory is the one that BOINC's installer has registered."""
    wine.set_value(STOCK_KEY, "DATADIR", windows_path(client.dir) + "\\")
    yield
    wine.output("reg", "delete", STOCK_KEY, "/f")


@pytest.fixture
def home(wine):
    """Where the programs go. Afterwards nothing of Divvy's is left."""
    home = wine.drive_c / "Divvy"
    yield home
    if (home / "uninstall.exe").exists():
        uninstall(wine, home)
    wine.run("reg", "delete", OWN_KEY, "/f")
    shutil.rmtree(home, ignore_errors=True)


def uninstall(wine, home, status=0):
    """With _?= it runs in place, and so can be waited for."""
    copy = shutil.copy(home / "uninstall.exe", wine.drive_c)
    install(wine, copy, ("/S", r"_?=C:\Divvy"), status)


def install(wine, program=None, flags=SILENTLY, status=0):
    """The client that it starts would keep a pipe open."""
    command = ["wine", program or installer(), *flags]
    assert subprocess.run(command, env=wine.environment, timeout=120).returncode == status


def start_daemon(wine, home, *flags):
    command = ["wine", home / "bin/divvy.exe", "--daemon", *flags]
    subprocess.run(command, env=wine.environment, check=True, timeout=60)


def await_starts(folder, count=1):
    """Gives the log of the client in that data directory, once it has started so many times."""
    log = folder / "stdoutdae.txt"
    until(lambda: log.exists() and log.read_text().count("Initialization completed") == count)
    return log


def from_batch_file(wine, options):
    """The exit status of a silent installation, with the options just as they are written."""
    script = wine.drive_c / "install.bat"
    start = f'start "" /wait "{windows_path(installer())}" /S {options}'
    script.write_text(f"{start}\nexit %errorlevel%")
    return wine.run("cmd", "/c", "install.bat", cwd=wine.drive_c).returncode


def stock_running(wine):
    return wine.holding("hold-mutex.exe")


def test_boinc_and_divvy_keep_each_other_out_of_boincs_directory(wine, client, stock):
    with stock_running(wine):
        assert "another BOINC client is running" in wine.run(client.programs / "divvy.exe").stderr

    client.start()
    assert wine.run(WINDOWS / "tests/hold-mutex.exe").returncode == 1


def test_it_takes_over_from_boinc_and_gives_all_back_when_removed(
    wine, client, stock, home, project
):
    project.app(WINDOWS_APP, "app.exe").task("t", "work 1", "app.exe")
    install(wine)
    assert wine.value(STOCK_MANAGER_KEY, "DisableAutoStart") == "0x1"
    assert wine.value(RUN_KEY, "Divvy").startswith(r'"C:\Divvy\bin\divvy')

    start_daemon(wine, home, "--gui_rpc_port", str(client.port))
    assert project.report("t")["exit_status"] == "0"

    (home / "mine.txt").write_text("not the installer's")
    uninstall(wine, home)
    assert [path.name for path in home.iterdir()] == ["mine.txt"]
    assert wine.value(RUN_KEY, "Divvy") is None
    assert wine.value(STOCK_MANAGER_KEY, "DisableAutoStart") == "0x0"
    assert not list(wine.profile.rglob("*.lnk"))
    assert "<project>" in (client.dir / "client_state.xml").read_text()
    assert "Computation for task t finished" in (client.dir / "stdoutdae.txt").read_text()


def test_it_installs_nothing_while_boinc_runs_or_is_a_service(wine, stock, home):
    with stock_running(wine):
        assert wine.run(installer(), *SILENTLY).returncode == STOCK_RUNS

    wine.set_value(SERVICE_KEY, "Start", 2)
    try:
        assert wine.run(installer(), *SILENTLY).returncode == STOCK_SERVICE
        assert not home.exists()
        wine.set_value(SERVICE_KEY, "Start", 4)
        assert wine.run(installer(), *SILENTLY).returncode == 0
    finally:
        wine.output("reg", "delete", SERVICE_KEY, "/f")


def test_it_refuses_a_data_directory_that_cannot_be_written(wine, home, tmp_path):
    (tmp_path / "file").touch()
    (tmp_path / "theirs/client_state.xml").mkdir(parents=True)
    for folder in ("file/below", "theirs"):
        choice = "/DATA=" + windows_path(tmp_path / folder)
        assert wine.run(installer(), choice, *SILENTLY).returncode == CANNOT_WRITE
    assert not home.exists()


def test_a_program_that_cannot_be_written_fails_the_installation(wine, home):
    (home / "bin").mkdir(parents=True)
    (home / "lib").touch()

    assert wine.run(installer(), *SILENTLY).returncode == FILE_FAILED
    assert wine.value(RUN_KEY, "Divvy") is None
    assert [path.name for path in home.rglob("*") if path.is_file()] == ["lib"]


@pytest.mark.parametrize("was_there", [False, True])
def test_a_failed_installation_leaves_only_a_data_directory_that_was_there(
    wine, home, tmp_path, was_there
):
    home.mkdir()
    (home / "lib").touch()
    data = tmp_path / "science/data"
    if was_there:
        data.mkdir(parents=True)

    install(wine, flags=("/DATA=" + windows_path(data), *SILENTLY), status=FILE_FAILED)
    assert (data.exists(), data.parent.exists()) == (was_there, was_there)


def test_a_removal_that_fails_leaves_divvy_whole_and_running(wine, bare_client, home):
    wine.set_value(OWN_KEY, "DataDir", windows_path(bare_client.dir))
    install(wine)
    start_daemon(wine, home, "--no_gui_rpc")
    await_starts(bare_client.dir)
    files = set(home.rglob("*"))

    with wine.holding("hold-file.exe", r"C:\Divvy\licences\README.txt", "alone"):
        uninstall(wine, home, FILE_FAILED)
    await_starts(bare_client.dir, 2)
    assert set(home.rglob("*")) == files


@pytest.mark.parametrize("name", ["README.md", "uninstall.exe"])
def test_a_folder_may_be_shared_but_none_of_its_files_is_replaced(wine, home, name):
    home.mkdir()
    (home / name).write_text("mine")
    install(wine, status=OTHER_FILES)
    assert [path.read_text() for path in home.iterdir()] == ["mine"]

    (home / name).rename(home / "mine.txt")
    install(wine)


def test_a_first_installation_keeps_its_data_in_programdata_and_lists_its_libraries(wine, home):
    install(wine)

    assert wine.value(OWN_KEY, "DataDir") == r"C:\ProgramData\Divvy"
    # Wine shows the administrators' rights as the group's.
    assert (wine.drive_c / "ProgramData/Divvy").stat().st_mode & 0o707 == 0o700
    listed = (home / "licences/README.txt").read_text()
    for notices in (home / "licences").glob("[!R]*.txt"):
        assert f"See {notices.name}." in listed
    assert "curl licence" in listed
    assert ("LGPL-3.0" in listed) == (home / "bin/Qt6Core.dll").exists()


def test_an_upgrade_keeps_the_data_directory_and_the_running_task_goes_on(
    wine, bare_client, new_project, home
):
    """EARLIER_INSTALLER may name that of an earlier release."""
    client, project = bare_client, new_project("alpha")
    project.app(WINDOWS_APP, "app.exe").task("t", "work 3000", "app.exe")
    wine.set_value(OWN_KEY, "DataDir", windows_path(client.dir))
    install(wine, os.environ.get("EARLIER_INSTALLER"))
    wine.output("reg", "delete", RUN_KEY, "/v", "Divvy", "/f")
    start_daemon(wine, home, "--no_gui_rpc")
    errors = client.dir / "slots/0/stderr.txt"
    until((client.dir / "slots/0/checkpoint").exists)

    install(wine)
    until(lambda: errors.read_text().count("from step") == 2)
    assert errors.read_text().count("from step 0") == 1
    assert wine.value(RUN_KEY, "Divvy") is None
    uninstall(wine, home)


@pytest.mark.parametrize(
    ("given", "meant"),
    [
        (r'"/DATA=C:\A b\two"', r"C:\A b\two"),
        (r'/DATA="C:\A b\three\"', r"C:\A b\three"),
        ("/DATA=C:/A/four", r"C:\A\four"),
        ("/DATA=five", r"C:\five"),
    ],
)
def test_the_data_directory_may_be_given_in_any_usual_form(wine, home, given, meant):
    assert from_batch_file(wine, rf"{given} /D=C:\Divvy") == 0

    assert wine.value(OWN_KEY, "DataDir") == meant
    assert (home / "bin/divvy.exe").exists()


def test_an_upgrade_into_another_folder_ends_and_removes_all_of_the_earlier_one(
    wine, bare_client, home
):
    earlier = wine.drive_c / "Earlier"
    wine.set_value(OWN_KEY, "DataDir", windows_path(bare_client.dir))
    install(wine, flags=("/S", r"/D=C:\Earlier"))
    start_daemon(wine, earlier, "--no_gui_rpc")
    await_starts(bare_client.dir)

    # It waits for an answer, as the live view does for a key.
    with socket.create_server(("127.0.0.1", 0)) as silent:
        host = f"127.0.0.1:{silent.getsockname()[1]}"
        command = ["wine", earlier / "bin/divvycmd.exe", "--host", host, "top"]
        with subprocess.Popen(command, env=wine.environment) as view, silent.accept()[0]:
            install(wine)
            await_reaping(view)
    assert not earlier.exists()
    await_starts(bare_client.dir, 2)
    assert wine.value(RUN_KEY, "Divvy").startswith(r'"C:\Divvy\bin\divvy')


def test_an_upgrade_leaves_all_running_if_a_game_or_boinc_is_in_its_way(wine, client, stock, home):
    install(wine, flags=(r"/DATA=C:\own", *SILENTLY))
    start_daemon(wine, home, "--no_gui_rpc")
    log = await_starts(wine.drive_c / "own")

    with stock_running(wine):
        choice = "/DATA=" + windows_path(client.dir)
        assert wine.run(installer(), choice, *SILENTLY).returncode == STOCK_RUNS
    command = ["wine", home / "bin/divvy-run.exe", windows_path(WINDOWS / "tests/hold-mutex.exe")]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=wine.environment, **pipes) as game:
        assert game.stdout.readline().strip() == b"held"
        assert wine.run(installer(), *SILENTLY).returncode == DIVVY_RUNS
    assert "Exiting" not in log.read_text()


@pytest.mark.parametrize("given", [r'/D="C:\Divvy"', r'"/D=C:\Divvy"', "/D=C:/Divvy/"])
def test_the_programs_folder_may_be_given_in_any_usual_form(wine, home, given):
    assert from_batch_file(wine, given) == 0
    assert (home / "bin/divvy.exe").exists()


def test_options_that_cannot_be_followed_install_nothing(wine, home):
    assert from_batch_file(wine, r"/DATA=C:\Science Data /D=C:\Divvy") == BAD_OPTION
    assert from_batch_file(wine, r"/D=C:\Science /DATA=C:\Data") == BAD_OPTION
    assert from_batch_file(wine, r"/DATA=C:\Science /D=Q:\nowhere") == FILE_FAILED
    assert wine.value(OWN_KEY, "DataDir") is None
    assert not (wine.drive_c / "Science").exists()


def test_a_folder_with_other_files_is_no_data_directory_unless_it_has_settings(
    wine, home, tmp_path
):
    (tmp_path / "slots/3").mkdir(parents=True)
    flags = ("/DATA=" + windows_path(tmp_path), *SILENTLY)
    install(wine, flags=flags, status=OTHER_FILES)
    assert not home.exists()

    (tmp_path / "account_example.org.xml").touch()
    install(wine, flags=flags)


def test_an_upgrade_that_fails_leaves_the_earlier_one_whole_and_running(wine, bare_client, home):
    wine.set_value(OWN_KEY, "DataDir", windows_path(bare_client.dir))
    install(wine)
    start_daemon(wine, home, "--no_gui_rpc")
    log = await_starts(bare_client.dir)
    files = {path: path.stat().st_ctime_ns for path in home.rglob("*")}

    install(wine, flags=("/S", r"/D=C:\Divvy\uninstall.exe\below"), status=FILE_FAILED)
    assert "Exiting" not in log.read_text()
    (wine.drive_c / "Blocked").mkdir()
    (wine.drive_c / "Blocked/lib").touch()
    install(wine, flags=("/S", r"/D=C:\Blocked"), status=FILE_FAILED)
    await_starts(bare_client.dir, 2)
    with wine.holding("hold-file.exe", r"C:\Divvy\licences\README.txt", "alone"):
        install(wine, status=FILE_FAILED)
    await_starts(bare_client.dir, 3)
    with wine.holding("hold-file.exe", r"C:\Divvy\licences\README.txt", "alone"):
        install(wine, flags=("/s", r"/D=C:\Else\where"), status=FILE_FAILED)
    await_starts(bare_client.dir, 4)

    assert not (wine.drive_c / "Else").exists()
    assert {path: path.stat().st_ctime_ns for path in home.rglob("*")} == files
    assert wine.value(RUN_KEY, "Divvy").startswith(r'"C:\Divvy\bin\divvy')


@pytest.mark.parametrize("blocked", ["README.md", "uninstall.exe"])
def test_an_upgrade_that_fails_halfway_puts_the_earlier_files_back(
    wine, bare_client, home, blocked
):
    wine.set_value(OWN_KEY, "DataDir", windows_path(bare_client.dir))
    install(wine)
    start_daemon(wine, home, "--no_gui_rpc")
    await_starts(bare_client.dir)
    (home / "docs/windows.md").unlink()
    (home / blocked).rename(home / "aside")
    (home / blocked).mkdir()
    (home / blocked / "mine.txt").touch()
    files = {path: path.stat().st_ino for path in home.rglob("*")}

    install(wine, status=FILE_FAILED)
    assert {path: path.stat().st_ino for path in home.rglob("*")} == files
    await_starts(bare_client.dir, 2)
    shutil.rmtree(home / blocked)
    (home / "aside").rename(home / blocked)


def test_boincs_directory_is_known_by_any_of_its_names(wine, client, stock, home):
    (wine.drive_c / "A link to BOINC").symlink_to(client.dir)
    short = wine.output("winepath", "--short", windows_path(client.dir)).strip()
    assert "~" in short
    with stock_running(wine):
        for name in (r"C:\A link to BOINC", short):
            install(wine, flags=(f"/DATA={name}", *SILENTLY), status=STOCK_RUNS)


def test_an_upgrade_through_a_link_keeps_its_files_and_leaves_another_copy_running(
    wine, client, home
):
    install(wine, flags=(r"/DATA=C:\linked data", *SILENTLY))
    start_daemon(wine, home, "--no_gui_rpc")
    await_starts(wine.drive_c / "linked data")
    client.start()
    (wine.drive_c / "Link").symlink_to(home)

    install(wine, flags=("/S", r"/D=C:\Link"))
    await_starts(wine.drive_c / "linked data", 2)
    assert (home / "bin/divvy.exe").exists()
    assert client.process.poll() is None


@pytest.mark.alone
def test_folders_typed_on_the_pages_may_have_quotes_and_forward_slashes(wine, home):
    def xdotool(*words):
        subprocess.run(["xdotool", *words], env=wine.environment, check=True, timeout=60)

    with running(["wine", installer()], env=wine.environment):
        xdotool("search", "--sync", "--onlyvisible", "--name", "Setup", "windowfocus", "--sync")
        xdotool("sleep", "1", "key", "Return")
        for typed in ('"C:/Divvy"', r"C:\Typed/data"):
            xdotool("sleep", "1", "key", "Home", "shift+End", "type", typed)
            xdotool("key", "Return")
        until(lambda: wine.value(RUN_KEY, "Divvy"))

    assert (home / "bin/divvy.exe").exists()
    assert wine.value(OWN_KEY, "DataDir") == r"C:\Typed\data"
