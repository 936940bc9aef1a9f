"""Servers that fail: each is left alone for the right time, and nothing is lost."""

import random
import re

import pytest

from client import COPY, FINISH
from mounts import with_mounted
from project import openssl
from waiting import stays, until

pytestmark = [pytest.mark.parallel_transfers, pytest.mark.prompt_projects]

LARGE = random.Random(1).randbytes(500_000)
MINUTE, HOUR = 60, 3600
DOWN = b"<scheduler_reply><project_is_down/>%s</scheduler_reply>"


def pause_after(client, failure):
    """The seconds that the log names after that failure, counted from 1."""
    client.await_log("trying again in", failure)
    return int(re.findall(r"trying again in (\d+) s", client.log)[failure - 1])


def sit_out(clock, pause, hits):
    """Nothing is asked shortly before the pause ends, and something is right after."""
    before = hits()
    clock.advance(pause - 20)
    assert stays(hits, 0.3)
    assert hits() == before
    clock.advance(21)
    until(lambda: hits() > before, 10)


def copy_large_file(client, project):
    client.configure(options="<http_transfer_timeout>1</http_transfer_timeout>")
    project.app(COPY).task("t", given=LARGE, refs="<copy_file/>")


def assert_copied(project):
    assert project.report("t")["exit_status"] == "0"
    assert project.uploads["t_out"] == LARGE


@pytest.mark.parametrize(
    "fault",
    [404, 500, "cut", "stall", b"", b"<scheduler_reply><hostid>9</hostid>", b"<html>Sorry</html>"],
)
def test_a_failed_report_is_sent_again_after_a_pause(client, project, clock, fault):
    copy_large_file(client, project)
    project.faults["cgi"] = [None, fault]
    client.start()

    pause = pause_after(client, 1)
    assert MINUTE <= pause <= 2 * MINUTE
    assert client.status()[project.url]["hostid"] == "7"
    project.reports.clear()
    sit_out(clock, pause, lambda: project.hits["cgi"])
    assert_copied(project)
    until(lambda: not client.task("t"))
    assert client.status()[project.url]["nrpc_failures"] == "0"


def test_a_schedulers_pauses_double_up_to_four_hours_and_then_its_page_is_read_again(
    client, project, clock
):
    project.app(FINISH).task("t")
    project.faults["cgi"] = [503] * 10
    client.start()

    for failure in range(1, 11):
        longest = min(4 * HOUR, MINUTE * 2**failure)
        pause = pause_after(client, failure)
        assert longest / 2 <= pause <= longest
        assert project.hits[""] == 1
        sit_out(clock, pause, lambda: project.hits["cgi"])
    assert project.hits[""] == 2
    assert project.report("t")["exit_status"] == "0"


def test_a_pause_outlasts_a_restart(client, project, clock):
    project.faults["cgi"] = ["busy"]
    client.start()
    assert pause_after(client, 1) == HOUR

    client.stop()
    client.start()
    assert project.hits["cgi"] == 1
    sit_out(clock, HOUR, lambda: project.hits["cgi"])


def test_a_project_that_is_down_keeps_its_reports_for_later(client, project, clock):
    copy_large_file(client, project)
    project.faults["cgi"] = [None, DOWN % b"<request_delay>7200</request_delay>"]
    client.start()
    client.await_log("The project is down")

    sit_out(clock, 2 * HOUR, lambda: project.hits["cgi"])
    assert_copied(project)


def test_a_master_page_that_fails_is_tried_again(client, project, clock):
    project.app(FINISH).task("t")
    project.faults[""] = [500, b"<html>Maintenance</html>"]
    client.start()

    for failure in (1, 2):
        sit_out(clock, pause_after(client, failure), lambda: project.hits[""])
    assert project.report("t")["exit_status"] == "0"


@pytest.mark.parametrize(
    ("faults", "starts"),
    [
        ([500, 403], [0, 0, 0]),
        (["cut", "cut"], [0, 250_000, 375_000]),
        (["stall"], [0, 250_000]),
    ],
)
def test_a_download_goes_on_from_where_it_failed(client, project, clock, faults, starts):
    copy_large_file(client, project)
    project.faults["t_in"] = list(faults)
    client.start()

    for failure in range(1, len(faults) + 1):
        pause = pause_after(client, failure)
        assert MINUTE * 2**failure <= pause <= 2 * MINUTE * 2**failure
        sit_out(clock, pause, lambda: project.hits["t_in"])
    assert_copied(project)
    assert [line for line in project.log if "t_in" in line] == [f"t_in from {n}" for n in starts]


@pytest.mark.parametrize("fault", ["whole", bytes(250_000)], ids=["range ignored", "wrong MD5"])
def test_a_download_that_cannot_be_resumed_starts_over_at_once(client, project, fault):
    copy_large_file(client, project)
    project.faults["t_in"] = ["cut", fault]
    client.start()
    pause_after(client, 1)

    client.rpc("<network_available/>")
    assert_copied(project)
    assert [line for line in project.log if "t_in" in line][1:] == [
        "t_in from 250000",
        "t_in from 0",
    ]


@pytest.mark.parametrize(
    "fault",
    [404, 500, "stall", b"<html>Sorry</html>", b"<status>1</status><message>full</message>"],
)
def test_an_upload_goes_on_from_what_the_server_has(client, project, clock, fault):
    copy_large_file(client, project)
    project.uploads["t_out"] = LARGE[:123_456]
    project.faults["upload"] = [fault]
    client.start()

    pause = pause_after(client, 1)
    assert 2 * MINUTE <= pause <= 4 * MINUTE
    sit_out(clock, pause, lambda: project.hits["upload"])
    assert_copied(project)
    assert "t_out from 123456" in project.log


def test_after_three_failures_all_of_a_projects_downloads_wait(client, project, clock):
    client.configure(options="<max_file_xfers>1</max_file_xfers>")
    project.app(FINISH).tasks(6)
    names = [f"app{number}_in" for number in range(6)]
    for name in names[:3]:
        project.faults[name] = [503]
    client.start()
    pause_after(client, 3)

    assert stays(lambda: project.hits.total(), 0.5)
    assert [project.hits[name] for name in names] == [1, 1, 1, 0, 0, 0]
    clock.advance(4 * MINUTE)
    assert {project.report(f"app{number}")["exit_status"] for number in range(6)} == {"0"}


def certificate(folder, address):
    path = folder / "certificate.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -keyout - -subj /CN=project -addext"
    path.write_bytes(openssl(*request.split(), f"subjectAltName=IP:{address}"))
    return path


@pytest.mark.parametrize(
    ("address", "is_trusted", "cause"),
    [("127.0.0.1", True, None), ("127.0.0.1", False, "self-signed"), ("127.0.0.2", True, "name")],
)
def test_https_needs_a_certificate_for_the_host_that_the_systems_store_trusts(
    client, new_project, tmp_path, address, is_trusted, cause
):
    own = certificate(tmp_path, address)
    project = new_project("alpha", certificate=own)
    copy_large_file(client, project)
    client.start(
        through=with_mounted(own, "/etc/ssl/certs/ca-certificates.crt") if is_trusted else ()
    )

    if cause is None:
        assert_copied(project)
    else:
        assert MINUTE <= pause_after(client, 1) <= 2 * MINUTE
        assert re.search(f"request failed: .*{cause}", client.log)
        assert not project.hits
