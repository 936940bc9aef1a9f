"""What a request tells a project, and what a reply may change."""

import email.utils
import signal

from client import COPY, FINISH, NO_SANDBOX, folder_name
from waiting import stays, until


def started(client):
    client.start().await_log("Scheduler request completed")
    return client


def test_the_request_number_never_goes_back_across_kills(client, project):
    started(client)
    for _ in range(3):
        project.ask(client)
        project.faults["cgi"] = ["stall"]
        asked = len(project.requests)
        client.tell("project_update", project)
        until(lambda asked=asked: len(project.requests) > asked)
        client.stop(signal.SIGKILL)
        # The update is still due, and one that is asked for while it is under way joins it.
        done = client.log.count("Scheduler request completed")
        client.start().await_log("Scheduler request completed", done + 1)
    project.ask(client)
    client.stop(signal.SIGKILL)
    (client.dir / "client_state.xml").write_text("damaged")
    project.ask(client.start())

    numbers = [int(request.findtext("rpc_seqno")) for request in project.requests]
    assert numbers == sorted(numbers)
    assert numbers[-1] >= 4


def test_the_servers_delays_are_kept(client, project, clock):
    project.say("<request_delay>600</request_delay><next_rpc_delay>300</next_rpc_delay>")
    started(client)

    clock.advance(580)
    assert stays(lambda: project.hits["cgi"], 0.3)
    assert project.hits["cgi"] == 1
    clock.advance(21)
    until(lambda: project.hits["cgi"] == 2, 10)


def test_a_resent_task_runs_once_and_one_that_has_not_begun_can_be_withdrawn(client, project):
    client.prefer(max_ncpus_pct=12.5)
    project.app("sleep 600").tasks(2)
    [running] = client.start().await_running(1)
    waiting = ({"app0", "app1"} - {running}).pop()
    process = client.pid(running, "sleep")

    project.task(running)
    for name in (running, waiting):
        project.say(
            f"<result_abort_if_not_started><name>{name}</name></result_abort_if_not_started>"
        )
    project.ask(client)
    assert project.report(waiting)["exit_status"] == "202"
    assert client.await_running(1) == [running]
    assert client.pid(running, "sleep") == process


def test_a_sticky_file_stays_and_is_listed_until_the_server_deletes_it(client, project):
    project.app(FINISH).task("t")
    project.change_offer("<name>t_in</name>", "<name>t_in</name><sticky/>")
    client.start()
    project.report("t")
    until(lambda: not client.task("t"))

    assert project.ask(client).findtext("file_info/name") == "t_in"
    assert (client.folder_of(project) / "t_in").exists()
    project.say("<delete_file_info>t_in</delete_file_info>")
    project.ask(client)
    until(lambda: not (client.folder_of(project) / "t_in").exists())


def test_a_sticky_file_that_never_came_is_not_listed(client, project):
    project.app(FINISH).task("t")
    project.change_offer("<name>t_in</name>", "<name>t_in</name><sticky/>")
    del project.files["t_in"]
    client.start()

    assert project.report("t")["exit_status"] == "-186"
    assert project.requests[-1].find("file_info") is None


def test_web_preferences_apply_by_venue_and_under_the_users_own(client, project):
    always = "<run_if_user_active/><suspend_cpu_usage>0</suspend_cpu_usage>"
    project.say(f"""<global_preferences><mod_time>9</mod_time>
        {always}<max_ncpus_pct>50</max_ncpus_pct>
        <venue name="work">{always}<max_ncpus_pct>25</max_ncpus_pct></venue>
        </global_preferences>
        <project_preferences><resource_share>30</resource_share>
        <venue name="work"><resource_share>70</resource_share></venue></project_preferences>""")
    project.app("sleep 600").tasks(8)
    client.start().await_running(4)
    assert float(client.status()[project.url]["resource_share"]) == 30

    project.say("<host_venue>work</host_venue>")
    project.ask(client)
    client.await_running(2)
    assert float(client.status()[project.url]["resource_share"]) == 70
    client.stop()
    client.start().await_running(2)
    client.prefer(max_ncpus_pct=37.5)
    client.rpc("<read_global_prefs_override/>")
    client.await_running(3)


def test_notices_come_from_replies_and_feeds(client, project, boinccmd):
    project.files["news"] = f"""<?xml version="1.0" encoding="ISO-8859-1" ?><rss><channel>
        <item><title>New</title><description><![CDATA[We found <b>a prime</b>]]></description>
        <pubDate>{email.utils.formatdate(usegmt=True)}</pubDate></item>
        <item><description>Stale</description><pubDate>Mon, 01 Jan 2001 00:00:00 GMT</pubDate>
        </item></channel></rss>""".encode()
    project.say(f"""<message priority="notice">Your driver is old</message>
        <message priority="low">No work for secret-key</message>
        <rss_feeds><rss_feed><url>{project.url}news</url><poll_interval>86400</poll_interval>
        </rss_feed></rss_feeds>""")
    client.start()

    until(lambda: client.notices() == ["Your driver is old", "We found <b>a prime</b>"])
    assert "a prime" in boinccmd("--get_notices")
    assert "No work for [account key]" in client.log
    client.stop()
    assert "We found <b>a prime</b>" in client.start().notices()
    assert project.hits["news"] == 1


def test_credit_is_kept_by_day_and_each_success_is_in_the_job_log(client, project, clock):
    project.app(COPY).task("t", refs="<copy_file/>")
    client.start()
    project.report("t")
    client.tell("project_nomorework", project)
    until(lambda: not client.task("t"))
    for credit in (10, 25):
        clock.advance(86400)
        project.say(f"<user_total_credit>{credit}</user_total_credit>")
        project.ask(client)
    client.stop()

    days = client.start().rpc("<get_statistics/>").iter("daily_statistics")
    assert [float(day.findtext("user_total_credit")) for day in days] == [0, 10, 25]
    [line] = (client.dir / f"job_log_{folder_name(project.url)}.txt").read_text().splitlines()
    assert " nm t et " in line


def test_the_first_request_tells_of_benchmarks_and_of_virtualbox_and_podman(
    client, project, tmp_path
):
    """Scripts stand in for the two programs."""
    for name, says in {"VBoxManage": "7.0.14r161095", "podman": "podman version 4.3.1"}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\necho {says}\n")
        (tmp_path / name).chmod(0o755)
    client.environment["PATH"] = f"{tmp_path}:{client.environment['PATH']}"
    client.quick_start = ""
    client.configure(NO_SANDBOX)
    started(client)

    host = project.requests[0].find("host_info")
    assert host.findtext("virtualbox_version") == "7.0.14r161095"
    assert (host.findtext("docker_version"), host.findtext("docker_type")) == ("4.3.1", "2")
    assert float(host.findtext("p_calculated")) > 0
    assert f"{float(host.findtext('p_fpops')) / 1e6:.0f} floating point MIPS" in client.log


def test_a_wrapper_finds_its_worker_and_job_file_under_their_logical_names(client, project):
    project.app(f'"./$(cat job.xml)" > out; {FINISH}').task("t", output="<copy_file/>")
    refs = ""
    for name, logical, content in [
        ("w_1", "worker", b"#!/bin/sh\necho done"),
        ("j_1", "job.xml", b"worker"),
    ]:
        signature = project.key.sign(content)
        project.offer_file(
            name, content, f"<executable/><file_signature>\n{signature}\n</file_signature>"
        )
        refs += f"""<file_ref><file_name>{name}</file_name><open_name>{logical}</open_name>
            <copy_file/></file_ref>"""
    project.change_offer("</app_version>", f"<is_wrapper/>{refs}</app_version>")
    client.start()

    assert project.report("t")["exit_status"] == "0"
    assert project.uploads["t_out"] == b"done\n"
