"""scripts/check-includes, on small made-up folders."""

import shutil
import subprocess
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[3] / "scripts/check-includes"
# Enough files for a precompiled header, and each has what the others would need.
SOUND = {
    "size.h": "#pragma once\n#include <cstddef>\nusing Size = std::size_t;\n",
    "limit.h": '#pragma once\n#include <climits>\n\n#include "size.h"\nSize limit(int = INT_MAX);',
    **{
        f"{name}.cpp": '#include <cerrno>\n\n#include "limit.h"\nSize n = limit(errno);\n'
        for name in "abcd"
    },
}

pytestmark = pytest.mark.skipif(not shutil.which("clang++"), reason="clang is not installed")


def check(folder, files):
    """Gives the names of the files that fail."""
    for name, text in files.items():
        (folder / name).write_text(text)
    done = subprocess.run([SCRIPT, "."], cwd=folder, capture_output=True, text=True)
    assert done.returncode == (1 if done.stderr else 0)
    ending = " does not compile by itself."
    return {line.removesuffix(ending) for line in done.stderr.splitlines() if line.endswith(ending)}


def test_files_that_include_what_they_use_pass(tmp_path):
    assert check(tmp_path, SOUND) == set()


@pytest.mark.parametrize("name", ["a.cpp", "d.cpp"])
@pytest.mark.parametrize("include", ["#include <cerrno>\n", '#include "limit.h"\n'])
def test_a_source_cannot_rely_on_what_its_neighbours_include(tmp_path, name, include):
    assert check(tmp_path, SOUND | {name: SOUND[name].replace(include, "")}) == {name}


def test_a_header_cannot_rely_on_what_its_users_include_before_it(tmp_path):
    header = SOUND["limit.h"].replace("INT_MAX", "EDOM")
    assert check(tmp_path, SOUND | {"limit.h": header}) == {"limit.h"}


def test_an_include_under_a_condition_does_not_count(tmp_path):
    source = '#include "limit.h"\n#if 0\n#include <cerrno>\n#endif\nSize n = limit(errno);\n'
    assert check(tmp_path, SOUND | {"b.cpp": source}) == {"b.cpp"}


def test_a_path_without_sources_is_refused(tmp_path):
    done = subprocess.run([SCRIPT, tmp_path / "gone.cpp"], capture_output=True, text=True)
    assert done.returncode == 2
    assert done.stderr == f"{tmp_path}/gone.cpp: there is no C++ file for Linux there\n"
