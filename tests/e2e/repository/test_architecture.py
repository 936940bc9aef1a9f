"""docs/architecture.md names only files and identifiers that exist."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
PAGE = ROOT / "docs/architecture.md"


@pytest.fixture(scope="module")
def identifiers():
    """A name that is left only in a comment does not count."""
    sources = (path for tree in ("api", "client") for path in (ROOT / tree).rglob("*"))
    code = "".join(path.read_text() for path in sources if path.suffix in (".h", ".cpp"))
    return set(re.findall(r"\w+", re.sub(r"//.*", "", code)))


def quoted_names(page):
    """Each name in backticks, with the folder of its row. Stock's columns are left out."""
    headings = []
    for line in re.sub(r"```.*?```", "", page, flags=re.S).splitlines():
        cells = [cell.strip() for cell in line.split("|")[1:-1]]
        headings = (headings or cells) if cells else []
        own = [
            cell for heading, cell in zip(headings, cells, strict=True) if heading != "Stock BOINC"
        ]
        folder = cells[0].strip("`") if headings[:1] == ["Folder"] else None
        for name in re.findall(r"`([\w./-]+)`", " ".join(own) if cells else line):
            yield name, folder


def is_path(name, base):
    return (base / name).exists() or any((base / f"{name}{end}").exists() for end in (".h", ".cpp"))


def missing_names(page, identifiers):
    programs = "".join(path.read_text() for path in (ROOT / "client").rglob("CMakeLists.txt"))

    def exists(name, folder):
        if folder:
            return name == folder or is_path(name, ROOT / folder)
        if name.startswith("divvy"):
            return name in re.findall(r"[\w-]+", programs)
        return name in identifiers or is_path(name, ROOT) or is_path(name, ROOT / "client")

    return [name for name, folder in quoted_names(page) if not exists(name, folder)]


def test_every_path_and_identifier_exists(identifiers):
    assert missing_names(PAGE.read_text(), identifiers) == []


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("plan/schedule/run_list", "plan/schedule/lineup"),
        ("SchedPriority", "Debts"),
        ("work_fetch", "market"),
        ("divvy-keeper", "divvy-warden"),
    ],
)
def test_a_stale_name_is_found(identifiers, right, wrong):
    page = PAGE.read_text().replace(f"`{right}`", f"`{wrong}`")
    assert set(missing_names(page, identifiers)) == {wrong}
