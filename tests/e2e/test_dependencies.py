"""scripts/check-dependencies, on small made-up trees and against the manual."""

import re
import runpy
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SCRIPT = ROOT / "scripts/check-dependencies"
HEADERS = (
    "api/gate/injection.h",
    "api/gate/pacer.h",
    "client/daemon/daemon.h",
    "client/model/task.h",
    "client/plan/turns.h",
    "client/wire/made.h.in",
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
        ("client/plan/a.cpp", '#include "plan/turns.h"'),
        ("client/sim/a.cpp", '#include "model/task.h"'),
        ("client/main.cpp", '#include "daemon/daemon.h"'),
        ("client/wire/a.cpp", '#include "wire/made.h"'),
        ("api/gate/cuda/a.cpp", '#include "gate/pacer.h"'),
        ("client/host/a-win32.cpp", '#include "gate/injection.h"'),
        ("client/host/a-posix.cpp", "#include <unistd.h>"),
        ("client/wire/a-win32.cpp", "#include <windows.h>"),
        ("client/plan/a.cpp", "#include <string_view>"),
        ("client/plan/a.cpp", "#include <fmt/core.h>"),
        ("manager/views/a.cpp", "#include <QLabel>"),
        ("client/model/a.cpp", '// #include "plan/turns.h"'),
    ],
)
def test_what_the_rules_allow_passes(check, file, line):
    assert check(file, line) == []


@pytest.mark.parametrize(
    ("file", "line", "used"),
    [
        ("client/model/a.h", '#include "plan/turns.h"', "client/plan"),
        ("client/model/a.h", '  #  include "../plan/turns.h"', "client/plan"),
        ("client/model/a.h", "#include <plan/turns.h>", "client/plan"),
        ("client/host/a-win32.cpp", '#include "gate/pacer.h"', "api/gate"),
        ("client/datadir/a.cpp", '#include "gate/injection.h"', "api/gate"),
        ("manager/views/a.cpp", '#include "daemon/daemon.h"', "client/daemon"),
        ("api/gate/cuda/a.cpp", '#include "model/task.h"', "client/model"),
        ("sched_plugin/a.cpp", '#include "model/task.h"', "client/model"),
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


@pytest.mark.parametrize("file", ["client/plan/a-win32.cpp", "client/wire/a.cpp"])
def test_only_a_twin_in_a_folder_that_has_twins_includes_the_system(check, file):
    [complaint] = check(file, "#include <windows.h>")
    assert complaint.endswith("is portable, and may not include windows.h")


def test_a_new_folder_must_be_listed(check):
    assert check("client/extras/a.cpp", "") == [
        "client/extras/a.cpp:1: client/extras is not listed in scripts/check-dependencies"
    ]


def test_a_tree_without_sources_does_not_pass(tmp_path):
    done = subprocess.run([SCRIPT, tmp_path], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, f"{tmp_path}: it holds no sources\n")


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ({"uses": ("client/sim",)}, "the rules have a cycle: "),
        ({"headers": ("client/plan/turns.h",)}, "the rules have a cycle: "),
        ({"uses": ("client/gone",)}, "client/model uses client/gone, which is not listed"),
    ],
)
def test_the_rules_themselves_must_be_one_way_and_whole(script, tmp_path, rule, cause):
    rules = {**script["RULES"], "client/model": script["Rule"](**rule)}
    [complaint] = script["faults_in"](tmp_path, rules)
    assert cause in complaint
    assert "client/model" in complaint


def test_the_manual_has_each_folder_and_promises_no_use_that_is_refused(script):
    rules = script["RULES"]
    page = (ROOT / "docs/architecture.md").read_text()
    table = page[page.index("| Folder |") :].split("\n\n")[0]
    rows = [row.split("|")[1:-1] for row in table.splitlines()[2:]]
    uses = {folder: row[-1] for row in rows for folder in re.findall(r"`([\w/]+)`", row[0])}
    without_row = {"client", "manager", "sched_plugin/include"}
    assert set(uses) - {"xml_schemas"} | without_row == set(rules)

    by_name = {Path(folder).name: folder for folder in rules if folder not in without_row}
    for folder in set(uses) & set(rules):
        words = (word.strip(" `") for word in uses[folder].split(","))
        named = {by_name[word] for word in words if word in by_name}
        assert named <= script["usable_by"](folder, rules), folder
