"""scripts/check-dependencies, on small made-up trees and against the manual."""

import re
import runpy
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
SCRIPT = ROOT / "scripts/check-dependencies"
HEADERS = (
    "api/gate/injection.h",
    "api/gate/pacer.h",
    "client/daemon/daemon.h",
    "client/model/state/task.h",
    "client/plan/schedule/turns.h",
    "client/wire/xml/made.h.in",
)


@pytest.fixture(scope="module")
def script():
    return runpy.run_path(str(SCRIPT))


@pytest.fixture
def check(tmp_path):
    """Gives the complaints about a tree in which `file` has `line` as its second."""

    def run(file, line):
        for name, text in {**dict.fromkeys(HEADERS, ""), file: f"// A file.\n{line}\n"}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        done = subprocess.run([SCRIPT, tmp_path], capture_output=True, text=True)
        assert done.returncode == (1 if done.stderr else 0)
        return done.stderr.splitlines()

    return run


@pytest.mark.parametrize(
    ("file", "line"),
    [
        ("client/plan/a.cpp", '#include "plan/schedule/turns.h"'),
        ("client/sim/a.cpp", '#include "model/state/task.h"'),
        ("client/main.cpp", '#include "daemon/daemon.h"'),
        ("client/wire/records/a.cpp", '#include "wire/xml/made.h"'),
        ("api/gate/cuda/a.cpp", '#include "gate/pacer.h"'),
        ("client/host/process/a-win32.cpp", '#include "gate/injection.h"'),
        ("client/host/process/a-posix.cpp", "#include <unistd.h>"),
        ("client/wire/records/a-win32.cpp", "#include <windows.h>"),
        ("client/plan/a.cpp", "#include <string_view>"),
        ("client/plan/a.cpp", "#include <fmt/core.h>"),
        ("manager/views/a.cpp", "#include <QLabel>"),
        ("client/model/state/a.cpp", '// #include "plan/schedule/turns.h"'),
    ],
)
def test_what_the_rules_allow_passes(check, file, line):
    assert check(file, line) == []


@pytest.mark.parametrize(
    ("file", "line", "used"),
    [
        ("client/model/state/a.h", '#include "plan/schedule/turns.h"', "client/plan/schedule"),
        (
            "client/model/state/a.h",
            '  #  include "../../plan/schedule/turns.h"',
            "client/plan/schedule",
        ),
        ("client/model/state/a.h", "#include <plan/schedule/turns.h>", "client/plan/schedule"),
        ("client/host/process/a-win32.cpp", '#include "gate/pacer.h"', "api/gate"),
        (
            "client/plan/work_fetch/a.cpp",
            '#include "plan/schedule/turns.h"',
            "client/plan/schedule",
        ),
        ("client/state/a.cpp", '#include "plan/schedule/turns.h"', "client/plan/schedule"),
        ("client/daemon/tasks/a.cpp", '#include "daemon/daemon.h"', "client/daemon"),
        ("client/datadir/a.cpp", '#include "gate/injection.h"', "api/gate"),
        ("manager/views/a.cpp", '#include "daemon/daemon.h"', "client/daemon"),
        ("api/gate/cuda/a.cpp", '#include "model/state/task.h"', "client/model/state"),
        ("sched_plugin/a.cpp", '#include "model/state/task.h"', "client/model/state"),
    ],
)
def test_a_dependency_that_points_the_wrong_way_is_named(check, file, line, used):
    [complaint] = check(file, line)
    assert complaint.startswith(f"{file}:2: ")
    assert f"may not use {used}," in complaint


@pytest.mark.parametrize("header", ["unistd.h", "sys/stat.h", "windows.h", "pugixml.hpp", "QFile"])
def test_policy_includes_nothing_of_the_system(check, header):
    assert check("client/plan/a.cpp", f"#include <{header}>") == [
        f"client/plan/a.cpp:2: client/plan is portable, and may not include {header}"
    ]


@pytest.mark.parametrize("file", ["client/plan/a-win32.cpp", "client/wire/records/a.cpp"])
def test_only_a_twin_in_a_folder_that_has_twins_includes_the_system(check, file):
    [complaint] = check(file, "#include <windows.h>")
    assert complaint.endswith("is portable, and may not include windows.h")


@pytest.mark.parametrize("folder", ["client/extras", "client/plan/extras"])
def test_a_new_folder_must_be_listed(check, folder):
    assert check(f"{folder}/a.cpp", "") == [
        f"{folder}/a.cpp:1: {folder} is not listed in scripts/check-dependencies"
    ]


@pytest.mark.parametrize(
    ("folder", "suffix"), [("client/net", "h"), ("tests/e2e/gpu", "py"), ("docs", "md")]
)
def test_a_folder_holds_35_files_at_most(check, tmp_path, folder, suffix):
    (tmp_path / folder).mkdir(parents=True)
    for number in range(34):
        (tmp_path / folder / f"{number}.{suffix}").touch()
    assert check(f"{folder}/a.{suffix}", "") == []
    assert check(f"{folder}/b.{suffix}", "") == [f"{folder}: it holds 36 files, and may hold 35"]


def test_a_tree_without_sources_does_not_pass(tmp_path):
    done = subprocess.run([SCRIPT, tmp_path], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, f"{tmp_path}: it holds no sources\n")


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ({"uses": ("client/sim",)}, "the rules have a cycle: "),
        ({"headers": ("client/plan/schedule/turns.h",)}, "the rules have a cycle: "),
        ({"uses": ("client/gone",)}, "client/model/base uses client/gone, which is not listed"),
    ],
)
def test_the_rules_themselves_must_be_one_way_and_whole(script, tmp_path, rule, cause):
    rules = {**script["RULES"], "client/model/base": script["Rule"](**rule)}
    [complaint] = script["faults_in"](tmp_path, rules)
    assert cause in complaint
    assert "client/model/base" in complaint


def test_the_manual_has_each_folder_and_promises_no_use_that_is_refused(script):
    """A row stands for its folder, and for those below it that have no row of their own."""
    page = (ROOT / "docs/architecture.md").read_text()
    table = page[page.index("| Folder |") :].split("\n\n")[0]
    rows = [row.split("|")[1:-1] for row in table.splitlines()[2:]]
    uses = {folder: row[-1] for row in rows for folder in re.findall(r"`([\w/]+)`", row[0])}
    assert [row for row in uses if not (ROOT / row).is_dir()] == []

    def row_of(folder):
        return max((row for row in uses if Path(folder).is_relative_to(row)), key=len, default=None)

    rules = script["RULES"]
    assert {folder for folder in rules if not row_of(folder)} <= {"client", "manager"}
    for row, cell in uses.items():
        inside = [folder for folder in rules if Path(folder).is_relative_to(row)]
        allowed = {row_of(used) for each in inside for used in script["usable_by"](each, rules)}
        for word in cell.split(","):
            named = {other for other in uses if f"/{other}".endswith("/" + word.strip(" `"))}
            assert not named or named & allowed, f"{row} may not use{word}"
