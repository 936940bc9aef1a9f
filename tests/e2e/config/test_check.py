"""divvycmd check, which needs no client."""

import json
import re
import subprocess
from pathlib import Path

import pytest

from client import BUILD, TEST_APP

ROOT = Path(__file__).resolve().parents[3]
ACCOUNT = """<account><master_url>https://poem.example/</master_url>
<authenticator>secret-key</authenticator></account>"""
APP_INFO = """<app_info><app><name>fold</name><sporadic/></app>
<file_info><name>fold.exe</name><executable/></file_info>
<app_version><app_name>fold</app_name><version_num>7</version_num>
<file_ref><file_name>fold.exe</file_name><main_program/></file_ref></app_version></app_info>"""


class Checker:
    def __init__(self, folder, environment):
        self.dir = folder
        self.environment = environment

    def write(self, name, text, encoding="utf-8"):
        (self.dir / name).parent.mkdir(parents=True, exist_ok=True)
        (self.dir / name).write_text(text, encoding=encoding)
        return name

    def run(self, *words):
        command = [BUILD / "bin/divvycmd", "check", *words]
        return subprocess.run(
            command, cwd=self.dir, env=self.environment, capture_output=True, text=True, timeout=60
        )

    def files(self, *paths, usable=True):
        done = self.run(*paths, "--json")
        report = json.loads(done.stdout)
        assert (done.returncode, report["usable"]) == (int(not usable), usable), done.stdout
        return report["files"]

    def problems(self, *paths, usable=True):
        files = self.files(*paths, usable=usable)
        return [f"{p['file']}:{p['line']}: {p['cause']}" for f in files for p in f["problems"]]


@pytest.fixture
def check(tmp_path, environment):
    return Checker(tmp_path, environment)


def test_settings_are_shown_as_understood_and_problems_with_their_lines(check):
    name = check.write(
        "mine.xml",
        """<cc_config><options><ncpus>6</ncpus>
        <use_all_gpu>1</use_all_gpu></options><gpu_partition>
        <max_percent>150</max_percent>
        <project><url>https://poem.example/</url><percent>12,5 %</percent></project>
        </gpu_partition></cc_config>""",
    )
    done = check.run(name)

    assert done.returncode == 1
    assert done.stdout.splitlines() == [
        "mine.xml (cc_config)",
        "  options:",
        "    ncpus = 6",
        "  gpu_partition:",
        "    project: url = https://poem.example/, percent = 12.5",
        "",
        "mine.xml:2: warning: <use_all_gpu> has no meaning in <options> and is ignored; "
        "did you mean <use_all_gpus>?",
        'mine.xml:3: <max_percent> must be a percentage from 0 to 100, not "150"',
        "Not usable: 1 error, with 1 warning.",
    ]


def test_every_plain_option_that_the_reader_knows_is_shown(check):
    source = (ROOT / "client/model/config/config.h").read_text()
    names = set(re.findall(r'\{"(\w+)", stored_in<', source))
    options = "".join(f"<{name}>3</{name}>" for name in names)
    check.write("a.xml", f"<cc_config><options>{options}</options></cc_config>")

    assert len(names) > 30
    assert set(check.files("a.xml")[0]["settings"]["options"]) == names


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_is_known_by_its_root_whatever_comes_first(check, encoding):
    text = """<?xml version="1.0"?>\n<!-- was <cc_config> -->
        <app_config><app><name>é</name><max_concurrent>2</max_concurrent></app></app_config>"""
    [file] = check.files(check.write("a.txt", text, encoding))

    assert file["kind"] == "app_config"
    assert file["settings"] == {"app": [{"name": "é", "max_concurrent": 2}]}


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("<cc_config>\n<options>\n</cc_config>", "a.xml:2: <options> is not closed"),
        ("\n<cc_confg/>", "a.xml:2: <cc_confg> is not the root.*did you mean <cc_config>"),
        ("<!-- <app_info>", "a.xml:1: it holds no XML element"),
        ("ELF<\1\2>", "a.xml:1: it holds no XML element"),
        ("<", "a.xml:1: it holds no XML element"),
        ("<client_state>\n<project>\n", "a.xml:3: it ends without a whole <client_state>"),
        ("\n<account></account>", "a.xml:2: <account> lacks <master_url>"),
        ("<project_init/>", "a.xml:1: <project_init> lacks <url>"),
        ("<simulation>\n<event/></simulation>", "a.xml:2: <event> lacks <kind>"),
    ],
)
def test_a_file_that_cannot_be_used_is_named_with_the_line(check, text, problem):
    assert re.match(problem, check.problems(check.write("a.xml", text), usable=False)[0])


def test_one_absent_file_fails_the_whole_and_the_rest_are_still_checked(check):
    files = check.files("absent.xml", check.write("cc_config.xml", ""), usable=False)

    assert [(file["kind"], file["usable"]) for file in files] == [
        (None, False),
        ("cc_config", True),
    ]


def test_a_missing_executable_an_absent_device_and_too_many_percent_are_warnings(check):
    check.write("app_info.xml", APP_INFO)
    partition = "<cc_config><gpu_partition>\n{}</gpu_partition></cc_config>"
    check.write("a.xml", partition.format("<device><type>NVIDIA</type></device>"))
    project = "<project><url>https://{}.example/</url><percent>60</percent></project>"
    check.write("b.xml", partition.format(project.format("a") + project.format("b")))
    missing, absent, excess = check.problems("app_info.xml", "a.xml", "b.xml")

    assert missing == "app_info.xml:2: fold.exe is not in the project's folder"
    assert absent.startswith("a.xml:2: unknown device NVIDIA")
    assert re.match("b.xml:2: .* add up to 120", excess)


def test_an_override_shows_what_it_sets_and_web_preferences_show_each_venue(check):
    text = "<global_preferences><max_ncpus_pct>50</max_ncpus_pct>{}</global_preferences>"
    venue = '<venue name="work"><max_ncpus_pct>25</max_ncpus_pct></venue>'
    own, web = check.files(
        check.write("a.xml", text.format("")), check.write("b.xml", text.format(venue))
    )

    assert own["settings"] == {"max_ncpus_pct": 50}
    assert web["settings"]["run_if_user_active"] == 0
    assert web["settings"]["venue"][0]["preferences"]["max_ncpus_pct"] == 25


def test_a_directory_is_checked_as_the_client_would_read_it(check):
    check.write("account_poem.example.xml", ACCOUNT)
    check.write("remote_hosts.cfg", "# <account>\nfarm1\n")
    check.write("cc_config.xml.txt", "<cc_config/>")
    check.write("app_config.xml", "<app_config/>")
    check.write("projects/poem/app_config.xml", "<app_config/>")
    check.write("projects/poem.example/app_info.xml", APP_INFO)
    check.write("projects/poem.example/fold.exe", "")
    rule = check.write(
        "projects/poem.example/app_config.xml",
        "<app_config>\n<app><name>folt</name></app></app_config>",
    )
    typo = f'{rule}:2: the project has sent no app "folt"; did you mean fold?'

    assert [problem.removeprefix("./") for problem in check.problems(".")] == [
        "app_config.xml:None: it is ignored here; it belongs in a project's folder under projects/",
        "cc_config.xml.txt:None: it is ignored under this name; rename it to cc_config.xml",
        "projects/poem/app_config.xml:None: it is ignored, as this is not the folder of an "
        "attached project",
        typo,
    ]
    assert check.problems(rule) == [typo]
    assert check.files("remote_hosts.cfg")[0]["settings"] == {"host": ["farm1"]}


def test_a_real_clients_directory_is_clean_unchanged_and_keeps_its_secrets(check, client, project):
    project.app(TEST_APP).task("one", "work 600")
    client.start().await_running(1)
    client.stop()
    before = {path: path.stat().st_mtime_ns for path in client.dir.rglob("*")}
    done = check.run(client.dir)

    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "Usable.")
    assert "name = alpha, resource_share = 100, apps = 1, tasks = 1" in done.stdout
    assert "secret-key" not in done.stdout
    assert client.password.strip() not in done.stdout
    assert {path: path.stat().st_mtime_ns for path in client.dir.rglob("*")} == before


def test_of_real_users_files_only_the_one_with_placeholders_is_unusable(check):
    corpus = ROOT.parent / "shared/corpus"
    if not corpus.exists():
        pytest.skip("../shared/corpus is absent")
    others = {"gui_rpc", "plan_class_spec"}
    paths = [path for path in corpus.glob("*/*.xml") if path.parent.name not in others]
    files = check.files(*paths, usable=False)

    assert len(files) > 40
    assert [Path(f["path"]).name for f in files if not f["usable"]] == ["28-placeholders.xml"]
