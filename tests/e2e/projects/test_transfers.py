"""Downloads and uploads: mirrors, packing, proxies and the user's limits."""

import base64
import gzip
import random
import time

import pytest

from client import COPY, FINISH, TEST_APP, free_port
from project import md5
from waiting import stays, until

pytestmark = pytest.mark.parallel_transfers

LARGE = random.Random(2).randbytes(600_000)


def copy(project, given=LARGE):
    return project.app(COPY).task("t", given=given, refs="<copy_file/>")


@pytest.mark.parametrize("fault", [404, 503, b"questiom"])
def test_the_next_mirror_is_tried_at_once(client, project, fault):
    copy(project, b"question")
    project.files["mirror"] = b""
    project.faults["mirror"] = [fault]
    project.change_offer("<name>t_in</name>", f"<name>t_in</name><url>{project.url}mirror</url>")
    client.start()

    assert project.report("t")["exit_status"] == "0"
    assert (project.hits["mirror"], project.uploads["t_out"]) == (1, b"question")


def test_files_travel_packed_where_the_project_asks(client, project):
    text = b"a line of text\n" * 10_000
    copy(project, text)
    project.files["t_in.gz"] = gzip.compress(text)
    project.change_offer(
        "<name>t_in</name>", f"<name>t_in</name><gzipped_url>{project.url}t_in.gz</gzipped_url>"
    )
    project.change_offer("<generated_locally/>", "<generated_locally/><gzip_when_done/>")
    client.start()

    assert project.report("t")["exit_status"] == "0"
    assert gzip.decompress(project.uploads["t_out"]) == text
    assert project.hits["t_in"] == 0


def test_an_upload_carries_its_certificate(client, project):
    copy(project, b"question")
    project.change_offer(
        "<generated_locally/>", "<generated_locally/><xml_signature>\nabc123\n.\n</xml_signature>"
    )
    client.start()

    project.report("t")
    assert b"<xml_signature>\nabc123\n.</xml_signature>" in project.posts["upload"]


@pytest.mark.parametrize(
    "name", ["../../escape", "{outside}/escape", "a/../../../escape", "app_info.xml"]
)
def test_no_name_from_a_server_reaches_outside_its_folder(client, project, tmp_path, name):
    name = name.format(outside=tmp_path)
    project.app(FINISH).task("file").task("link").task("good")
    project.change_offer("name>file_in<", f"name>{name}<")
    if "escape" in name:
        project.change_offer(
            "link_in</file_name><open_name>in<", f"link_in</file_name><open_name>{name}<"
        )
    project.say("<delete_file_info>../../cc_config.xml</delete_file_info>")
    client.start()

    assert project.report("good")["exit_status"] == "0"
    assert "a server may not use that name" in client.log
    assert not list(tmp_path.rglob(name.rpartition("/")[2]))
    assert (client.dir / "cc_config.xml").exists()


@pytest.mark.parametrize("way", ["cc_config.xml", "set_proxy_settings"])
def test_everything_goes_through_the_proxy(client, project, way):
    """Nothing listens where the project seems to be, and its real server acts as the proxy."""
    project.url = f"http://127.0.0.1:{free_port()}/alpha/"
    for account in client.dir.glob("account_*"):
        account.unlink()
    proxy = f"""<proxy_info><use_http_proxy/><use_http_auth/>
        <http_server_name>127.0.0.1</http_server_name>
        <http_server_port>{project.server.server_port}</http_server_port>
        <http_user_name>me</http_user_name><http_user_passwd>p&amp;w</http_user_passwd>
        </proxy_info>"""
    client.configure(options="<force_auth>basic</force_auth>" + proxy * (way == "cc_config.xml"))
    if way == "set_proxy_settings":
        client.start().rpc(f"<set_proxy_settings>{proxy}</set_proxy_settings>")
        client.stop()
        assert client.readable_with("p&amp;w") == []
    copy(project)
    client.start("--attach_project", project.url, "key")

    assert project.report("t")["exit_status"] == "0"
    login = "Basic " + base64.b64encode(b"me:p&w").decode()
    assert {headers["Proxy-Authorization"] for headers in project.headers.values()} == {login}


def test_no_more_files_move_at_once_than_the_options_allow(client, new_project):
    client.configure(options="<max_file_xfers>3</max_file_xfers>")
    projects = [new_project(name).app(FINISH).tasks(4) for name in ("alpha", "beta")]
    names = [f"app{number}_in" for number in range(4)]
    for project in projects:
        project.faults.update({name: ["stall"] for name in names})
    client.start()

    def begun():
        return sorted(sum(project.hits[name] for name in names) for project in projects)

    until(lambda: begun() == [1, 2])
    assert stays(begun, 1)


@pytest.mark.parametrize("way", ["down", "up"])
def test_a_rate_limit_slows_transfers(client, project, way):
    client.prefer(**{f"max_bytes_sec_{way}": len(LARGE) / 4})
    copy(project)
    began = time.monotonic()
    client.start()

    client.await_log(f"Finished {way}load of t_{'in' if way == 'down' else 'out'}")
    assert time.monotonic() - began > 2.5


def test_transfers_wait_for_another_day_when_the_quota_is_used_up(client, project, clock):
    client.prefer(daily_xfer_limit_mb=0.5, daily_xfer_period_days=1)
    clock.set_ahead(3600 - time.time() % 86400 + 86400)
    project.app(FINISH).task("t", given=LARGE)
    client.start()
    client.await_log("Suspending network activity - the limit on data transfers")

    client.stop()
    client.start()
    assert client.rpc("<get_cc_status/>").findtext(".//network_suspend_reason") == "2048"
    assert float(client.rpc("<get_daily_xfer_history/>").findtext(".//dx/down")) > 2**19
    assert not project.reports
    clock.advance(86400)
    assert project.report("t")["exit_status"] == "0"


def test_the_client_answers_while_it_checks_a_large_file(client, project):
    """The file is there already, and sparse. Each call is answered before its check has ended."""
    size = 2**31
    client.folder_of(project).mkdir(parents=True)
    with (client.folder_of(project) / "t_in").open("wb") as file:
        file.truncate(size)
    project.app(FINISH).task("t", given=b"")
    zeros = "a981130cf2b7e09f4686dc273cf7187e"
    project.change_offer(f"0</nbytes><md5_cksum>{md5(b'')}", f"{size}</nbytes><md5_cksum>{zeros}")
    client.start()
    client.await_log("Finished download of app")

    assert [client.reason("t") for _ in range(3)] == ["its files are downloading"] * 3
    assert project.report("t")["exit_status"] == "0"
    assert project.hits["t_in"] == 0


def test_an_app_hands_in_an_output_while_it_runs_also_across_a_restart(client, project):
    project.app(TEST_APP).task("t", "upload finish 0", output="")
    project.faults["upload"] = [503]
    client.start().await_log("Temporarily failed upload of t_out")
    client.stop()

    client.start().rpc("<network_available/>")
    report = project.report("t")
    assert report["exit_status"] == "0"
    assert "upload status: 0, kept: 0" in report["stderr_out"]
    assert md5(b"first part") in report["file_info"]
    assert project.uploads["t_out"] == b"first part"


@pytest.mark.parametrize(
    ("fault", "page"),
    [("login", b"Log in"), ("login", b"Please log in first"), (b"<html>Log in</html>", b"")],
    ids=["shorter", "longer", "without a redirect"],
)
def test_a_login_page_in_place_of_a_download_fails_no_task(client, project, fault, page):
    project.app(COPY).tasks(2, refs="<copy_file/>")
    project.files["login"] = page
    project.faults.update({f"app{number}_in": [fault] for number in range(2)})
    client.start().await_log("as from a network that wants a login", 2)

    client.rpc("<network_available/>")
    assert {project.report(f"app{number}")["exit_status"] for number in range(2)} == {"0"}
    assert set(project.uploads.values()) == {b"question"}


def test_uploads_that_hang_on_a_dead_server_hold_up_none_for_another(client, project, new_project):
    dead = new_project("dead", attached=False)
    dead.faults["upload"] = [503] * 14 + ["stall"] * 14
    project.app(COPY).tasks(14, refs="<copy_file/>")
    project.change_offer(f"{project.url}upload", f"{dead.url}upload")
    client.start().await_log("Temporarily failed upload", 14)
    client.rpc("<network_available/>")
    until(lambda: dead.hits["upload"] == 16)

    project.task("new", refs="<copy_file/>").ask(client)
    assert project.report("new", 20)["exit_status"] == "0"


@pytest.mark.parametrize("url", ["gopher://127.0.0.1/", "http://[oops/"])
def test_a_transfer_that_can_never_succeed_fails_at_once(client, project, url):
    project.app(COPY).task("down").task("up", refs="<copy_file/>")
    project.change_offer(f"{project.url}down_in", url)
    project.change_offer(f"{project.url}upload", url)
    client.start()

    assert project.report("down")["exit_status"] == "-186"
    assert project.report("up")["exit_status"] == "-187"
