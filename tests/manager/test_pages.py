"""Tasks, projects, transfers, notices, the log, the charts and the modes."""

import email.utils
import re
import subprocess

from backends import CUDA
from client import FINISH, TEST_APP
from drivers.thermal_card import ThermalCard
from project import md5
from queues import write_queue
from waiting import until
from window import PAGES

DONE = "Scheduler request completed"
MARKUP = '<img src="x"><b>bold</b> & more'


def test_tasks_say_why_they_wait_and_are_steered_several_at_once(client, project, window):
    project.app(TEST_APP, gpus=1).tasks(3, "work 600")
    client.start().await_running(1)
    window.open(client).page("Tasks")
    window.row("Tasks", Name="app0", Status="Running", Device="AMD 0", Project="alpha")
    window.row("Tasks", Name="app1", Status="Waiting", Why=client.reason("app1"), Application="app")
    until(lambda: window.row("Tasks", Name="app0")["Progress"] != "0.0%")

    window.select("Tasks", Name="app0")
    window.select("Tasks", Name="app1", add=True)
    window.click("Suspend")
    window.row("Tasks", Name="app2", Status="Running")
    window.row("Tasks", Name="app1", Why="you suspended it", selected=True)
    assert [row["Name"] for row in window.rows("Tasks")] == ["app2", "app0", "app1"]
    window.click("Resume")
    until(lambda: "suspended_via_gui" not in client.task("app1"))

    window.fill("Filter", "APP1")
    assert [row["Name"] for row in window.rows("Tasks")] == ["app1"]
    window.select("Tasks", Name="app1")
    window.keys("Return")
    window.await_text("app1_wu")
    window.keys("Escape", "Delete")
    window.click("Abort", kind="QPushButton")
    assert project.report("app1")["exit_status"] == "203"
    until(lambda: window.rows("Tasks") == [])


def test_a_project_is_added_by_email_steered_and_removed(client, new_project, window):
    site = new_project("alpha", attached=False)
    site.files["get_project_config.php"] = b"""<project_config><name>Alpha</name>
        <terms_of_use>Be &lt;b&gt;kind&lt;/b&gt;</terms_of_use></project_config>"""
    site.files["lookup_account.php"] = b"<error><error_num>-206</error_num></error>"
    window.open(client.start()).click("Add a project…")
    window.fill("Web address", site.url + "elsewhere")
    window.keys("Return")
    window.await_text("No BOINC project answers")
    window.fill("Web address", site.url)
    window.keys("Return")

    assert window.find("Terms of use")["value"] == "Be kind"
    window.click("I have an account")
    window.fill("E-mail address", "Me@Example.org")
    window.fill("Password", "p&<w")
    window.click("Add")
    window.await_text("accept its terms")
    window.click("I accept these terms of use")
    window.click("Add")
    window.await_text("The password is wrong")
    assert site.queries["lookup_account.php"]["passwd_hash"] == md5(b"p&<wme@example.org")
    site.files["lookup_account.php"] = (
        b"<account_out><authenticator>k</authenticator></account_out>"
    )
    window.click("Add")
    assert until(lambda: site.requests)[0].findtext("authenticator") == "k"

    window.click("Use it only while I am away")
    until(
        lambda: (
            client.rpc("<get_global_prefs_working/>").findtext(".//run_gpu_if_user_active") == "0"
        )
    )
    window.find("Share of alpha")
    window.page("Projects")
    window.select("Projects", Project="alpha", Account="A & B")
    for command, status in [("Suspend", "suspended"), ("No new tasks", "suspended; no new tasks")]:
        window.click(command)
        until(lambda status=status: window.rows("Projects")[0]["Status"].startswith(status))
    window.click("Resume")
    window.click("Allow new tasks")
    site.say("<request_delay>3600</request_delay><user_total_credit>1234.5</user_total_credit>")
    window.click("Update")
    until(lambda: window.rows("Projects")[0]["Status"].startswith("next contact in 6"))
    assert window.rows("Projects")[0]["Your credit"] in ("1235", "1,235")

    window.keys("alt+Return")
    window.await_text("Not asked for CPU tasks")
    window.keys("Escape")
    window.page("Statistics")
    until(lambda: re.match("alpha: now 1,?235", window.find("Credit over time")["description"]))
    window.await_text("Used by BOINC")
    window.page("Projects")
    for command, deed, trace in [
        ("Reset…", "Reset", "Resetting"),
        ("Remove…", "Remove", "Detaching"),
    ]:
        window.click("Manage")
        window.menu(command)
        window.click(deed, kind="QPushButton")
        client.await_log(trace)
    until(lambda: window.rows("Projects") == [])


def test_a_new_account_is_made(client, new_project, window):
    site = new_project("alpha", attached=False)
    site.files["get_project_config.php"] = (
        b"<project_config><name>A</name><min_passwd_length>6</min_passwd_length></project_config>"
    )
    site.files["create_account.php"] = (
        b"<account_out><authenticator>k</authenticator></account_out>"
    )
    window.open(client.start()).keys("ctrl+n")
    window.fill("Web address", site.url)
    window.keys("Return")
    for field, text in [("E-mail address", "a@b.example"), ("Name for others to see", "A B")]:
        window.fill(field, text)
    window.fill("Password", "secret")
    window.fill("Password again", "secre")
    window.keys("Return")
    window.await_text("The two passwords differ")
    window.keys("t", "Return")

    until(lambda: site.url in client.status())
    assert site.queries["create_account.php"]["user_name"] == "A B"


def test_an_account_manager_is_joined_and_left(client, new_project, window):
    manager, project = (new_project(name, attached=False) for name in ("manager", "alpha"))
    manager.files["get_project_config.php"] = (
        b"<project_config><name>M</name><account_manager/><uses_username/></project_config>"
    )
    manager.files["rpc.php"] = f"""<acct_mgr_reply><name>M &amp; M</name>
        <signing_key>\n{manager.key.public}\n</signing_key><account><url>{project.url}</url>
        <url_signature>\n{manager.key.sign(project.url.encode())}\n</url_signature>
        <authenticator>k</authenticator></account></acct_mgr_reply>""".encode()
    window.open(client.start()).menu("File", "Account manager", "Join one…")
    window.fill("Web address", manager.url)
    window.keys("Return")
    window.fill("User name", "Me")
    window.fill("Password", "pw")
    window.keys("Return")
    window.click("Use all that I leave free")
    window.find("Share of alpha")

    window.menu("File", "Account manager", "Synchronise with M & M")
    until(lambda: manager.hits["rpc.php"] == 2)
    window.menu("File", "Account manager", "Leave it…")
    window.click("Leave", kind="QPushButton")
    until(lambda: not client.rpc("<acct_mgr_info/>").findtext(".//acct_mgr_url"))


def test_a_failed_transfer_shows_its_pause_and_is_retried_or_aborted(client, project, window):
    project.app(FINISH).task("a").task("b")
    project.faults["a_in"] = project.faults["b_in"] = [503, 503]
    window.open(client.start()).page("Transfers")
    until(
        lambda: ["next try in" in row["Status"] for row in window.rows("Transfers")] == [True] * 2
    )

    window.select("Transfers", File="a_in")
    window.click("Retry now")
    assert project.report("a")["exit_status"] == "0"
    window.select("Transfers", File="b_in")
    window.click("Abort…")
    window.click("Abort", kind="QPushButton")
    assert project.report("b")["exit_status"] == "-186"


def test_a_servers_text_is_never_markup_and_only_web_links_open(client, project, window):
    escaped = MARKUP.replace("&", "&amp;").replace("<", "&lt;")
    project.name = escaped
    project.app(TEST_APP, gpus=1).task("t", "work 600")
    project.say(f'<message priority="notice">{escaped}</message>')
    project.say(f"""<gui_urls>
        <gui_url><name>Trap</name><url>file:///etc/passwd</url></gui_url>
        <gui_url><name>Q&amp;A</name><url>{project.url}help</url></gui_url></gui_urls>
        <rss_feeds><rss_feed><url>{project.url}news</url></rss_feed></rss_feeds>""")
    project.files["news"] = f"""<rss><channel><item><title>News</title>
        <pubDate>{email.utils.formatdate(usegmt=True)}</pubDate><description><![CDATA[
        <img src="{project.url}pixel"><a href="file:///etc/passwd">trap</a>
        <a href="{project.url}story">story</a>]]></description></item></channel></rss>""".encode()
    window.open(client.start()).find(f"Share of {MARKUP}")
    window.find("Notices (2)")

    for page in PAGES:
        window.page(page)
        assert window.matching(is_markup=True) == []
    window.find("Notices", kind="Tab")
    window.page("Notices")
    notices = window.find("Notices", kind="QTextBrowser")
    assert ("<img" in notices["html"], "file:" in notices["html"]) == (False, False)
    assert "trap story" in notices["value"]
    window.click("Notices", kind="QTextBrowser")
    window.keys("ctrl+Home", "Tab", "Return")
    until(lambda: window.opened == [project.url + "story"])

    window.page("Projects")
    window.select("Projects", Project=MARKUP)
    window.click("Manage")
    window.menu("Web pages")
    window.find("Q&A")
    assert "Trap" not in window.text()
    window.menu("Q&A")
    until(lambda: window.opened[1:] == [project.url + "help"])
    assert project.hits["pixel"] == 0


def test_the_event_log_is_filtered_and_copied(client, project, window):
    client.configure(options="<ncups>2</ncups>")
    window.open(client.start()).page("Event log")
    client.await_log(DONE)
    until(lambda: any(DONE in row["Message"] for row in window.rows("Event log")))

    window.click("Only problems")
    [problem] = window.rows("Event log")
    assert "<ncups>" in problem["Message"]
    window.click("Only problems")
    window.choose("Project to show", "alpha")
    window.fill("Filter", "request completed")
    window.click("Copy all")
    lines = window.ask("clipboard").splitlines()
    assert {line.split("\t", 1)[1].split(":")[0] for line in lines} == {f"alpha\t{DONE}"}


def test_modes_are_set_and_the_tray_snoozes_with_the_window_closed(client, window):
    def status(name):
        return float(client.rpc("<get_cc_status/>").findtext(f".//{name}"))

    with window.tray():
        window.open(client.start())
        window.click("Network: auto")
        window.menu("Off")
        window.menu("Activity", "GPUs: auto", "Always")
        window.find("GPUs: always")
        assert (status("network_mode"), status("gpu_mode")) == (3, 1)

        window.tray_menu("Snooze GPUs for an hour")
        window.find("GPUs: snoozed for 60 min")
        window.ask("close")
        until(lambda: window.widgets() == [])
        window.tray_menu("Snooze for an hour")
        until(lambda: status("task_mode_delay") > 3000)
        window.tray_menu("Open Divvy")
        window.menu("Activity", "Snooze GPUs for an hour")
        until(lambda: status("gpu_mode") == 1)
        subprocess.run(["xdotool", "key", "ctrl+q"], env=window.environment, check=True)
        assert window.process.wait(30) == 0
    assert client.process.poll() is None


def test_a_long_selection_stays_with_its_tasks_when_the_rows_move(client, project, window):
    write_queue(client, project, 120, "9000 /dev/null")
    window.open(client.start()).page("Tasks")
    window.row("Tasks", Application="nap")
    window.fill("Filter", "9_of")
    window.click("Tasks", kind="QTableView")
    window.keys("ctrl+a")
    window.fill("Filter", "")
    window.click("Suspend")

    def suspended():
        results = client.rpc("<get_results/>").iterfind(".//result[suspended_via_gui]")
        return {int(each.findtext("name")[7:13]) for each in results}

    until(lambda: suspended() == set(range(9, 120, 10)))


def test_tasks_are_grouped_with_totals_and_a_group_leads_to_its_tasks(client, project, window):
    project.app(TEST_APP, "big", gpus=1).tasks(3, "work 600", app="big")
    project.app("while :; do :; done", "small").task("spin", app="small")
    window.open(client.start()).page("Tasks")
    until(lambda: int(window.row("Tasks", Name="spin")["CPU"].rstrip("%") or 0) > 0)
    client.tell("suspend_result", project, "spin")

    window.click("Group")
    window.select("Groups of tasks", Application="big", Device="AMD GPU", Tasks="3", Running="1")
    window.await_text("In all: 4, with")
    window.click("Show its tasks")
    assert [row["Name"] for row in window.rows("Tasks")] == ["big0", "big1", "big2"]
    window.click("big  ✕")
    window.row("Tasks", Name="spin")


def test_the_history_has_failures_with_their_output_and_charts(client, project, window):
    with ThermalCard(client) as card:
        client.configure()
        CUDA.offer(project, f"'{CUDA.program}' seconds=3 && {FINISH}", "good").task("g", app="good")
        project.app("echo '<b>no luck</b>' >&2; exit 3", "bad").tasks(3, app="bad")
        window.open(client.start()).page("History")
        window.row("Finished tasks", Name="g", Outcome="Succeeded", Device="NVIDIA 0")
    window.find("Work done", description="alpha: 1")
    energy = until(
        lambda: re.match(
            r"alpha: ([\d.]+) Wh", window.find("Energy of the GPUs", kind="QWidget")["description"]
        )
    )
    assert 0 < float(energy[1]) <= card.trace[-1].joules / 3600 + 0.05

    window.click("Only failed ones")
    until(lambda: {row["Outcome"] for row in window.rows("Finished tasks")} == {"Failed"})
    window.select("Finished tasks", Name="bad1")
    window.keys("Return")
    until(lambda: "<b>no luck</b>" in window.find("Error output")["value"])
    window.keys("Escape")

    window.page("Event log")
    window.click("Only problems")
    problems = " ".join(row["Message"] for row in window.rows("Event log"))
    assert all(name in problems for name in ("bad0", "bad1", "bad2"))


def test_help_opens_the_manual_and_its_links_lead_on(client, window):
    window.open(client.start()).keys("F1")
    assert window.find("Manual")["value"].startswith("The manager")
    window.click("Contents")
    until(lambda: "Troubleshooting" in window.find("Manual")["value"])
    window.click("Back")
    until(lambda: window.find("Manual")["value"].startswith("The manager"))
