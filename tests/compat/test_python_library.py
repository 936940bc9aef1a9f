"""PyPI's boinc-client library makes each of its calls.

It rejects an element that it does not know, so it is set up as docs/rpc.md tells its users. It was
also written against one plain host. What it cannot read from Debian's stock client either is kept
out of the data: a GPU, a second platform, an app or a workunit with a single file, a task that is
suspended by itself, and a feed's notice.
"""

import importlib
import logging
import re
import socket
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

import pytest

from client import BUILD, COPY, TEST_APP
from stock import UPLOAD_HANDLER, suit_stock
from waiting import until

sys.path.append(str(BUILD / "python"))
pytest.importorskip("marshmallow", reason="PyPI's boinc-client is absent; scripts/test installs it")
MANUAL = Path(__file__).resolve().parents[2] / "docs/rpc.md"
[SETUP] = re.findall(r"(?s)```python\n(.*?)```", MANUAL.read_text())
exec(SETUP, {})
# Being imported, the library would begin a log in the working directory.
with mock.patch.object(logging, "basicConfig"):
    library = importlib.import_module("boinc_client")

ALWAYS, AUTO, NEVER = 1, 2, 3
SUSPENDED_BY_USER = 4
EXECUTING = 1
DONE = {"success": True}
ACCOUNT = """<user_total_credit>1234.5</user_total_credit>
<host_total_credit>700</host_total_credit>
<team_name>Crunchers</team_name>
<message priority="notice">Your driver is old</message>
<gui_urls>
<gui_url><name>Forum</name><description>Help</description><url>http://a.example/</url></gui_url>
</gui_urls>"""
PROJECT_LIST = """<projects>
<project>
<name>Gamma</name>
<url>http://gamma.example/</url>
<platforms><name>x86_64-pc-linux-gnu</name></platforms>
</project>
</projects>
"""


@pytest.fixture
def boinc(client):
    client.pose = ""
    client.configure(options="<no_alt_platform>1</no_alt_platform>")
    client.prefer(max_ncpus_pct=12.5, suspend_cpu_usage=0)
    client.start()
    connection = library.RpcClient("127.0.0.1", client.port, password=client.password)
    with connection.socket:
        assert connection.authenticate()
        yield library.Boinc(connection)


@pytest.fixture
def alpha(new_project):
    project = suit_stock(new_project("alpha", attached=False), ACCOUNT)
    signature = project.key.sign(b"1 2 3")
    project.offer_file("table", b"1 2 3", f"<file_signature>\n{signature}\n</file_signature>")
    return project


def offer(project):
    """Gives a second file to each app and workunit of the next reply."""
    table = "<file_ref><file_name>table</file_name><open_name>table</open_name></file_ref>"
    for end in ("</app_version>", "</workunit>"):
        project.next_reply = project.next_reply.replace(end, table + end)


def attach(boinc, project):
    offer(project)
    assert boinc.attach_project(project.name, project.url, "secret-key") == DONE


def by_name(records):
    return {record["name"]: record for record in records}


def tasks(boinc, **options):
    return by_name(boinc.get_results(**options)["results"])


def executing(boinc):
    active = tasks(boinc, active_only=True).items()
    return [name for name, task in active if task["active_task"]["active_task_state"] == EXECUTING]


def status(boinc):
    [project] = boinc.get_project_status()["project_status"]
    return project


def test_it_reads_the_host_and_the_client(boinc, client):
    host = boinc.get_host_info()["host_info"]
    assert host["domain_name"] == socket.gethostname()
    assert host["m_nbytes"] > 1e8
    assert host["coprocs"] == []

    state = boinc.get_client_state()["client_state"]
    assert state["host_info"]["host_cpid"] == host["host_cpid"]
    assert state["projects"] == state["results"] == []
    assert boinc.get_client_version()["version"]["major"] == state["core_client_major_version"] >= 7
    assert boinc.get_client_update()["update"]["newer_version"] is None

    count = boinc.get_message_count()["message_count"]
    messages = boinc.get_messages()["messages"]
    assert any(str(client.dir) in (message["body"] or "") for message in messages.values())
    assert min(boinc.get_messages(count - 1)["messages"]) == count

    client.write("all_projects_list.xml", PROJECT_LIST)
    assert list(by_name(boinc.get_all_projects()["projects"])) == ["Gamma"]

    client.rpc("""<set_proxy_settings><proxy_info>
        <http_server_name>localhost</http_server_name><http_server_port>3128</http_server_port>
        </proxy_info></set_proxy_settings>""")
    proxy = boinc.get_proxy_settings()["proxy_info"]
    assert (proxy["http_server_name"], proxy["http_server_port"]) == ("localhost", 3128)


@pytest.mark.parallel_transfers
def test_it_reads_work_in_every_state(boinc, client, alpha):
    alpha.app(COPY, "copy").task("done", app="copy", refs="<copy_file/>")
    attach(boinc, alpha)
    [old] = until(lambda: boinc.get_old_results()["old_results"])
    assert (old["result_name"], old["app_name"], old["exit_status"]) == ("done", "copy", 0)

    alpha.faults[UPLOAD_HANDLER] = [500] * 20
    alpha.faults["late_in"] = ["stall"]
    offer(alpha.task("stuck", app="copy", refs="<copy_file/>").task("late", app="copy"))
    assert boinc.update_project(alpha.url) == DONE
    until(lambda: len(alpha.faults[UPLOAD_HANDLER]) < 20 and not alpha.faults["late_in"])
    offer(alpha.app(TEST_APP).tasks(2, "work 600"))
    assert boinc.update_project(alpha.url) == DONE
    [running] = until(lambda: executing(boinc))

    until(lambda: tasks(boinc)[running]["active_task"]["fraction_done"] > 0)
    states = {name: task["state"] for name, task in tasks(boinc).items()}
    assert states == {"late": 1, "app0": 2, "app1": 2, "stuck": 4}
    assert tasks(boinc)[running]["active_task"]["pid"] == client.pid(running)
    assert list(by_name(boinc.get_screensaver_tasks()["screensaver_tasks"]["results"])) == [running]
    simple = boinc.get_simple_gui_info()["gui_info"]
    assert running in by_name(simple["results"])
    assert simple["projects"][0]["project_name"] == "alpha"

    state = boinc.get_client_state()["client_state"]
    assert by_name(state["results"]).keys() == states.keys()
    assert by_name(state["apps"]).keys() == {"app", "copy"}
    assert by_name(state["work_units"])["app0_wu"]["command_line"] == "work 600"
    assert [version["version_num"] for version in state["app_versions"]] == [100, 100]

    transfers = by_name(boinc.get_file_transfers()["file_transfers"])
    assert float(transfers["late_in"]["file_xfer"]["bytes_xferred"]) == len("question") / 2
    upload = transfers["stuck_out"]["persistent_file_xfer"]
    assert upload["is_upload"] == "1"
    assert float(upload["next_request_time"]) > time.time()

    days = boinc.get_network_stats()["network_transfers"].values()
    assert sum(day["down"] for day in days) > TEST_APP.stat().st_size
    disk = boinc.get_disk_stats()["disk_stats"]
    assert disk["d_total"] > disk["d_free"] > 0
    assert [each["master_url"] for each in disk["projects"]] == [alpha.url]


def test_it_reads_and_controls_a_project(boinc, client, alpha):
    attach(boinc, alpha.app(TEST_APP).task("t", "work 600"))
    assert boinc.poll_attach_project()["project_attach_reply"]["error_num"] == 0
    until(lambda: executing(boinc))

    project = status(boinc)
    assert (project["user_name"], project["team_name"]) == ("A & B", "Crunchers")
    assert project["user_total_credit"] == 1234.5
    assert by_name(project["gui_urls"])["Forum"]["url"] == "http://a.example/"
    [statistics] = boinc.get_project_stats()["project_stats"]
    assert {day["host_total_credit"] for day in statistics["daily_statistics"].values()} == {700}
    [notice] = boinc.get_all_notices()["notices"].values()
    assert (notice["project_name"], notice["description"]) == ("alpha", "Your driver is old")
    assert list(boinc.get_public_notices()["notices"].values()) == [notice]

    assert boinc.suspend_project(alpha.url) == DONE
    assert status(boinc)["suspended_via_gui"]
    until(lambda: not executing(boinc))
    assert tasks(boinc)["t"]["project_suspended_via_gui"]
    assert boinc.resume_project(alpha.url) == DONE
    until(lambda: executing(boinc))

    assert boinc.project_no_more_work(alpha.url) == DONE
    assert status(boinc)["dont_request_more_work"]
    assert boinc.project_allow_more_work(alpha.url) == DONE
    assert not status(boinc)["dont_request_more_work"]

    assert boinc.reset_project(alpha.url) == DONE
    until(lambda: not tasks(boinc))
    assert boinc.detach_project(alpha.url) == DONE
    until(lambda: not boinc.get_project_status()["project_status"])
    assert boinc.update_project(alpha.url)["error"]


def test_it_sets_modes_and_preferences(boinc, client):
    assert boinc.set_cpu_run_mode("never", 600) == DONE
    assert boinc.set_gpu_run_mode("always") == DONE
    assert boinc.set_network_mode("never") == DONE
    until(lambda: boinc.get_cc_status()["cc_status"]["task_suspend_reason"] == SUSPENDED_BY_USER)
    modes = boinc.get_cc_status()["cc_status"]
    assert (modes["task_mode"], modes["task_mode_perm"]) == (NEVER, AUTO)
    assert 500 < modes["task_mode_delay"] <= 601
    assert (modes["gpu_mode"], modes["network_mode"]) == (ALWAYS, NEVER)

    assert boinc.get_global_prefs_file()["error"]
    client.write(
        "global_prefs.xml",
        "<global_preferences>\n<work_buf_min_days>2</work_buf_min_days>\n</global_preferences>\n",
    )
    assert boinc.get_global_prefs_file()["global_preferences"]["work_buf_min_days"] == 2

    assert boinc.set_global_prefs_override({"cpu_usage_limit": 60}) == DONE
    boinc.update_global_prefs_override({"max_ncpus_pct": 50})
    chosen = {"cpu_usage_limit": 60, "max_ncpus_pct": 50}
    assert boinc.get_global_prefs_override() == {"global_preferences": chosen}
    assert boinc.read_global_prefs_override() == DONE
    assert boinc.get_global_prefs_working()["global_preferences"].items() >= chosen.items()


LIST_REJECTED_CALLS = """
import sys
from boinc_client import Boinc, RpcClient
from marshmallow import ValidationError

connection = RpcClient("127.0.0.1", int(sys.argv[1]), password=sys.argv[2])
assert connection.authenticate()
for name in sys.argv[3:]:
    try:
        getattr(Boinc(connection), name)()
    except ValidationError:
        print(name)
"""


def test_it_rejects_newer_elements_unless_it_is_set_up(boinc, client, alpha, tmp_path):
    calls = ["get_client_state", "get_global_prefs_working", "get_results"]

    def rejected(setup):
        script = setup + LIST_REJECTED_CALLS
        command = [sys.executable, "-B", "-c", script, str(client.port), client.password, *calls]
        environment = {"PYTHONPATH": str(BUILD / "python")}
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True).split()

    attach(boinc, alpha.app(TEST_APP).tasks(2, "work 600"))
    client.await_running(1)

    assert rejected(setup="") == calls
    assert rejected(SETUP) == []
