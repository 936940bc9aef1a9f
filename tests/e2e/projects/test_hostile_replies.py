"""Whatever one server sends, or the disk does to one record, all else stays as it is."""

import json
import re
import resource
from pathlib import Path
from xml.etree import ElementTree

import pytest

from client import BUILD, FINISH, folder_name
from mischief import bomb
from waiting import until

pytestmark = pytest.mark.parallel_transfers

WAIT = "sleep 600"


@pytest.fixture
def other(new_project):
    """Its records come after those of `project`, in the state file and in replies."""
    return new_project("other")


def start_in_order(client, project, other):
    """Gives the client with the tasks of both."""
    account = client.dir / f"account_{folder_name(other.url)}.xml"
    account.unlink()
    client.start("--start_delay", "600").await_log("Scheduler request completed")
    client.divvycmd("--project_attach", other.url, "secret-key")
    client.await_log("[other] Scheduler request completed")
    return client


def names_of_tasks(client):
    return sorted(each.findtext("name") for each in client.rpc("<get_state/>").iter("result"))


def test_nothing_in_a_workunit_changes_how_the_state_or_a_reply_is_read(
    client, project, other, boinccmd
):
    parts = [
        "<note></client_state></note>",
        "<note>\3\0</note>",
        "<note><name>forged</name><project></project></note>",
        "<command_line>job_keywords</command_line>",
        f"<command_line>{'x' * 5000}</command_line>",
    ]
    project.app(WAIT)
    for number, part in enumerate(parts):
        project.task(f"t{number}", workunit=part)
    other.app(WAIT).task("u")
    start_in_order(client, project, other).stop()
    ElementTree.parse(client.dir / "client_state.xml")
    client.start("--start_delay", "600")

    expected = [*(f"t{number}" for number in range(len(parts))), "u"]
    assert names_of_tasks(client) == expected
    for state in (boinccmd("--get_state"), client.divvycmd("--get_state")):
        assert re.findall(r"WU name: (\w+)_wu", state) == expected
        assert "forged" not in state
    assert not list(client.dir.glob("*.damaged-*"))


def test_a_projects_name_stays_text(client, project, boinccmd, tmp_path):
    name = b"a\n   master URL: forged\xc2\x9b2J caf\xe9"
    user = b"<user_name>b&amp;#10;   ended: forged</user_name>"
    project.faults["cgi"] = [
        b"<scheduler_reply><project_name>%s</project_name>%s</scheduler_reply>" % (name, user)
    ]
    client.start().await_log("Scheduler request completed")
    plain = "a    master URL: forged 2J café"

    for status in (boinccmd("--get_project_status"), client.divvycmd("--get_project_status")):
        assert f"   name: {plain}\n" in status
        assert not re.search(r"^ *[\w ]+: forged", status, re.MULTILINE)
    assert f"[{plain}]" in client.divvycmd("top")
    assert json.loads(client.divvycmd("explain", "--json"))["projects"][0]["name"] == plain
    client.stop()
    client.write(
        "divvy_simulation.xml",
        f"<simulation><project><url>{project.url}</url><app><name>x</name></app></project>"
        "</simulation>",
    )
    picture = tmp_path / "timeline.svg"
    words = ["simulate", client.dir, "--days", "1", "--svg", picture]
    assert client.run_tool(BUILD / "bin/divvycmd", *words).returncode == 0
    assert plain in "".join(ElementTree.parse(picture).getroot().itertext())


@pytest.mark.parametrize(
    ("reply", "limit"),
    [
        (bomb, f"longer than {32 << 20} bytes"),
        (lambda: b"<scheduler_reply>" + b"<a/>" * 5_000_000, "limit of 1000000 tags"),
        (
            lambda: b"<scheduler_reply>%s</scheduler_reply>" % (b"<app></app>" * 20_000),
            "limit of 1000 <app>",
        ),
    ],
    ids=["gzip", "elements", "apps"],
)
def test_a_flood_is_refused_at_a_stated_limit(client, project, reply, limit):
    project.faults["cgi"] = [reply()]
    client.start().await_log("Scheduler request failed")
    assert limit in client.log
    with open(f"/proc/{client.process.pid}/status") as status:
        assert int(re.search(r"VmHWM:\s*(\d+)", status.read())[1]) < 200_000

    project.app(FINISH).task("t").ask(client)
    assert project.report("t")["exit_status"] == "0"


def test_a_server_reaches_nothing_of_another_project(client, project, other):
    other.app(WAIT).task("u").say('<message priority="notice">Of the other</message>')
    start_in_order(client, project, other)
    project.say(f"""<result_abort><name>u</name></result_abort><result_ack><name>u</name></result_ack>
        <Project_Preferences></project_preferences><master_url>{other.url}</master_url>
        <authenticator>stolen</authenticator></Project_Preferences>
        <global_preferences><mod_time>9e9</mod_time><end_hour>1</end_hour></global_preferences>
        <project_name>other</project_name>""")
    project.say("".join(f'<message priority="notice">{n}</message>' for n in range(600)))
    client.tell("project_update", project)
    client.await_log("[other] 580 more such messages are left out")

    assert "Of the other" in client.notices()
    assert not (client.dir / "global_prefs.xml").exists()
    client.stop()
    client.start("--start_delay", "600")
    assert "ready_to_report" not in client.task("u")
    assert other.ask(client).findtext("authenticator") == "secret-key"


def test_a_server_cannot_move_to_where_the_sandbox_is_lifted(client, project, new_project):
    if client.sandbox:
        pytest.skip("the tests' programs are built where the sandbox would hide them")
    trusted = new_project("trusted", attached=False)
    client.configure(f"<project><url>{trusted.url}</url><sandbox>0</sandbox></project>")
    project.say(f"<master_url>{trusted.url}</master_url>")
    client.start().await_log("cc_config.xml switches the sandbox off there")
    assert list(client.status()) == [project.url]


def test_a_damaged_record_costs_that_record_with_an_alert(client, project, other):
    project.app(WAIT).tasks(3).say("<gui_urls><gui_url><name>Home</name></gui_url></gui_urls>")
    other.app(WAIT).task("u")
    start_in_order(client, project, other).stop()
    (client.dir / "client_state_prev.xml").unlink()
    damaged = {}
    for name, old in [
        ("client_state.xml", "<wu_name>app1_wu"),
        (f"account_{folder_name(project.url)}.xml", "Home"),
        (f"statistics_{folder_name(project.url)}.xml", "<day>"),
    ]:
        damaged[name] = (client.dir / name).read_text().replace(old, "\0" * len(old))
        client.write(name, damaged[name])
    client.start("--start_delay", "600")

    assert names_of_tasks(client) == ["app0", "app2", "u"]
    assert project.ask(client).findtext("authenticator") == "secret-key"
    assert {path.stem: path.read_text() for path in client.dir.glob("*.damaged-*")} == damaged
    assert sum("the file is kept as" in notice for notice in client.notices()) == len(damaged)
    assert client.readable_with("secret-key") == []


def test_a_client_without_a_free_descriptor_goes_on_once_it_has_one(client, project):
    client.start("--start_delay", "600").await_log("Scheduler request completed")
    pid = client.process.pid
    usual = resource.prlimit(pid, resource.RLIMIT_NOFILE)
    with client.connect() as connection:
        for spare in range(6):
            used = {int(path.name) for path in Path(f"/proc/{pid}/fd").iterdir()}
            free = sorted(set(range(max(used) + 8)) - used)
            resource.prlimit(pid, resource.RLIMIT_NOFILE, (free[spare], usual[1]))
            connection.call(
                f"<project_update><project_url>{project.url}</project_url></project_update>"
            )
            until(
                lambda: (
                    connection.call("<get_project_status/>").find(".//scheduler_rpc_in_progress")
                    is None
                )
            )
    resource.prlimit(pid, resource.RLIMIT_NOFILE, usual)

    project.app(FINISH).task("t")
    client.tell("project_update", project)
    until(lambda: client.task("t"))
