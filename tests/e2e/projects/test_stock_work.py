"""Ways in which real servers describe work, and what else they ask of a client."""

import gzip
import os
import random
import time

import pytest

from backends import simulated_opencl
from client import COPY, FINISH, OPENCL_LOAD, TEST_APP
from waiting import stays, until

TEXT = b"".join(b"%d\n" % random.Random(n).randrange(10**9) for n in range(20_000))


@pytest.mark.parametrize("faults", [[], ["cut"]], ids=["whole", "broken off"])
def test_a_download_with_a_content_encoding_is_decoded(client, project, faults):
    project.app(COPY).task("t", given=TEXT, refs="<copy_file/>")
    project.files["t_in"] = gzip.compress(TEXT)
    project.encoded.add("t_in")
    project.faults["t_in"] = faults.copy()
    client.start()
    if faults:
        client.await_log("Temporarily failed download")
        client.rpc("<network_available/>")

    assert project.report("t")["exit_status"] == "0"
    assert project.uploads["t_out"] == TEXT
    assert [line for line in project.log if "t_in" in line][-1] == "t_in from 0"


def test_a_packed_file_stays_packed_whatever_its_label(client, project):
    packed = gzip.compress(TEXT)
    project.app(COPY).task("t", given=packed, refs="<copy_file/>")
    project.change_offer("name>t_in<", "name>t_in.tar.gz<")
    project.encoded.add("t_in")
    client.start()

    project.report("t")
    assert project.uploads["t_out"] == packed


def test_an_executable_input_needs_no_signature(client, project):
    script = b"#!/bin/sh\necho ran >out\n"
    project.app(f"./in; {FINISH}").task("t", given=script, refs="<copy_file/>")
    project.change_offer("<md5_cksum>", "<executable/><md5_cksum>")
    client.start()

    assert project.report("t")["exit_status"] == "0"
    assert project.uploads["t_out"] == b"ran\n"


def test_a_jobs_own_usage_puts_it_on_a_gpu_also_after_a_restart(client, project):
    usage = """<avg_ncpus>0.25</avg_ncpus><coproc><type>ATI</type><count>0.5</count></coproc>
        <flops>1e11</flops><cmdline>--own</cmdline><plan_class>opencl_ati</plan_class>"""
    project.app('echo "$@" >arguments; sleep 600').task("t", workunit=usage).task("plain")
    project.change_offer("<api_version>", "<cmdline>--usual</cmdline><api_version>")
    for _ in range(2):
        client.start().await_running(2)
        assert [task["name"] for task in client.gpus()[0]["slices"][0]["tasks"]] == ["t"]
        slots = [client.slot(name) for name in ("t", "plain")]
        until(lambda: all((slot / "arguments").exists() for slot in slots))  # noqa: B023
        request = project.ask(client)
        client.stop()

    assert [(slot / "arguments").read_text() for slot in slots] == ["--own\n", "--usual\n"]
    told = (slots[0] / "init_data.xml").read_text()
    assert all(each in told for each in ("<ncpus>0.25", "<gpu_usage>0.5", ">opencl_ati<"))
    assert len(request.findall("app_versions/app_version")) == 1
    assert {each.text for each in request.iterfind(".//other_result/app_version")} == {"0"}


@pytest.mark.parametrize("path", ["cgi-bin/file_upload_handler", "upload"])
def test_an_output_with_a_plain_url_is_uploaded(client, project, path):
    project.app(COPY).task("t", refs="<copy_file/>")
    project.change_offer("<generated_locally/><upload_when_present/>", "")
    project.change_offer(f"{project.url}upload", project.url + path)
    client.start()

    assert project.report("t")["exit_status"] == "0"
    assert project.uploads["t_out"] == b"question"
    assert {project.headers[each]["Content-Type"] for each in ("cgi", path)} == {"text/xml"}


def test_a_url_may_have_a_space(client, project):
    project.app(COPY).task("t", refs="<copy_file/>")
    project.files["new folder/t_in"] = project.files.pop("t_in")
    project.change_offer(f"{project.url}t_in", f"{project.url}new folder/t_in")
    client.start()

    assert project.report("t")["exit_status"] == "0"


def test_a_task_goes_without_an_optional_input_that_never_comes(client, project):
    project.app(f"(cat in || echo none) >out; {FINISH}")
    for name in ("there", "gone", "nowhere"):
        project.task(name, refs="<copy_file/><optional/>")
    del project.files["gone_in"]
    project.change_offer(f"<url>{project.url}nowhere_in</url>", "")
    client.start()

    assert {project.report(name)["exit_status"] for name in ("there", "gone", "nowhere")} == {"0"}
    assert project.uploads == {
        "there_out": b"question",
        "gone_out": b"none\n",
        "nowhere_out": b"none\n",
    }


def test_an_old_server_says_what_it_has_no_apps_for(client, project):
    project.say("<no_cpu_apps>0</no_cpu_apps><no_ati_apps>1</no_ati_apps>")
    client.start().await_log("Scheduler request completed")

    [explained] = client.explain()["projects"]
    codes = {each["resource"]: each["code"] for each in explained["resources"]}
    assert codes["ATI"] == "no_apps" != codes["CPU"]


def test_trickle_messages_are_copied_to_the_urls_that_the_project_names(
    client, project, new_project
):
    other = new_project("other", attached=False)
    urls = f"<trickle_up_urls><url>{other.url}cgi</url></trickle_up_urls>"
    project.prepare = lambda _: project.say(urls)
    project.app(TEST_APP).task("t", "trickle hello")
    client.start()

    [copy] = until(lambda: other.requests)
    assert (copy.findtext("authenticator"), copy.findtext("hostid")) == ("secret-key", "7")
    assert "hello" in "".join(copy.find("msg_from_host").itertext())
    assert until(lambda: project.requests[-1].findall("msg_from_host"))


def test_servers_learn_of_opencl_on_the_cpu(client, project):
    client.start()

    [told] = until(lambda: project.requests)[0].iterfind("host_info/opencl_cpu_prop")
    assert "pocl" in told.findtext("platform_vendor").lower()
    assert told.findtext("opencl_cpu_info/max_compute_units") == "4"


def test_both_cards_of_two_platforms_with_one_name_do_work(client, project):
    simulated_opencl("g/g").use(client)
    client.environment |= {"TEST_BUSES": "1/2", "TEST_TWINS": "1"}
    client.limit(50)
    project.app(OPENCL_LOAD, gpus=1).tasks(2, "seconds=600")

    assert [gpu["id"] for gpu in client.start().gpus()] == ["0000:01:00.0", "0000:02:00.0"]
    until(lambda: [gpu["slices"][0]["enforcement"] for gpu in client.gpus()] == ["time_gate"] * 2)


LIST = b"<?xml version='1.0'?>\n<projects><project><name>A &amp; B</name></project></projects>"


@pytest.fixture
def site(client, new_project):
    site = new_project("site", attached=False)
    site.files["list"] = LIST
    client.environment["DIVVY_PROJECT_LIST_URL"] = f"{site.url}list"
    return site


def listed(client):
    return [each.text for each in client.rpc("<get_all_projects_list/>").iter("name")]


def test_the_list_of_projects_is_fetched_every_fortnight(client, site):
    client.start()
    until(lambda: listed(client) == ["A & B"])
    client.stop()
    client.start()
    assert stays(lambda: site.hits["list"], 0.5)
    assert site.hits["list"] == 1

    client.stop()
    os.utime(client.dir / "all_projects_list.xml", (0, time.time() - 15 * 86400))
    site.faults["list"] = [LIST[:-20]]
    client.start().await_log("The list of projects could not be fetched")
    assert listed(client) == ["A & B"]


@pytest.mark.parametrize("option", ["<no_info_fetch/>", "<dont_contact_ref_site/>"])
def test_or_never(client, project, site, option):
    client.configure(options=option)
    client.start().await_log("Scheduler request completed")

    assert not site.hits
