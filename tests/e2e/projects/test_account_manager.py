"""An account manager on loopback, which the test project's server plays."""

import re
import types
from xml.etree import ElementTree

import pytest

from client import FINISH
from project import Key, md5
from waiting import stays, until


@pytest.fixture
def manager(new_project):
    return new_project("manager", attached=False)


@pytest.fixture
def project(new_project):
    return new_project("alpha", attached=False).app(FINISH).task("t")


def account(project, more="", signer=None):
    signature = (signer or project.key).sign(project.url.encode())
    return f"""<account><url>{project.url}</url><url_signature>\n{signature}\n</url_signature>
        <authenticator>secret-key</authenticator>{more}</account>"""


def answer(manager, xml):
    manager.files["rpc.php"] = f"""<acct_mgr_reply><name>Manager</name>
        <signing_key>\n{manager.key.public}\n</signing_key>{xml}</acct_mgr_reply>""".encode()


def call(client, fields="<use_config_file/>"):
    def outcome():
        number = client.rpc("<acct_mgr_rpc_poll/>").findtext(".//error_num")
        return number != "-204" and number

    client.rpc(f"<acct_mgr_rpc>{fields}</acct_mgr_rpc>")
    return until(outcome)


def join(client, manager):
    return call(client, f"<url>{manager.url}</url><name>Me</name><password>pw</password>")


def request_to(manager):
    return ElementTree.fromstring(manager.posts["rpc.php"])


def test_boinccmd_joins_and_the_listed_projects_get_work_done(client, manager, project, boinccmd):
    answer(manager, account(project, "<resource_share>40</resource_share>"))
    client.start()
    boinccmd("--acct_mgr", "attach", manager.url, "Me", "pw")

    assert project.report("t")["exit_status"] == "0"
    assert request_to(manager).findtext("password_hash") == md5(b"pwme")
    assert float(client.status()[project.url]["resource_share"]) == 40
    assert manager.url in boinccmd("--acct_mgr", "info")
    assert client.readable_with(md5(b"pwme")) == client.readable_with("secret-key") == []


def test_a_project_that_the_manager_has_not_signed_is_not_attached(
    client, manager, project, tmp_path
):
    answer(manager, account(project, signer=Key(tmp_path / "other.pem")))
    assert join(client.start(), manager) == "0"

    assert client.status() == {}
    assert "has not signed its URL" in client.notices()[0]


@pytest.mark.parametrize("entry", ["unsigned", "of another account", "without a key"])
def test_it_cannot_take_over_a_project_that_the_user_attached(client, manager, new_project, entry):
    own = new_project("own").app("sleep 600").tasks(2)
    client.start().await_running(2)
    for order in ("<suspend>1</suspend><abort_not_started/>", "<detach>1</detach>"):
        xml = account(own, order)
        if entry == "unsigned":
            xml = re.sub("<url_signature>.*</url_signature>", "", xml, flags=re.DOTALL)
        else:
            xml = xml.replace("secret-key", "" if entry == "without a key" else "other-key")
        answer(manager, xml)
        assert join(client, manager) == "0"

    assert len(client.await_running(2)) == 2
    assert "attached_via_acct_mgr" not in client.status()[own.url]
    assert b"secret-key" not in manager.posts["rpc.php"]
    assert "Not following the account manager" in client.notices()[0]
    assert own.ask(client).findtext("authenticator") == "secret-key"


def test_it_takes_over_the_users_account_and_only_a_signed_entry_ends_that(
    client, manager, project
):
    client.attach(project)
    answer(manager, account(project))
    join(client.start(), manager)
    answer(manager, f"<account><url>{project.url}</url><detach>1</detach></account>")
    call(client)
    assert "attached_via_acct_mgr" in client.status()[project.url]

    answer(manager, account(project, "<detach>1</detach>"))
    call(client)
    assert client.status() == {}


def test_a_manager_with_another_key_is_not_obeyed(client, manager, project, tmp_path):
    answer(manager, "")
    join(client.start(), manager)
    manager.key = Key(tmp_path / "other.pem")
    answer(manager, account(project, signer=manager.key))

    assert call(client) == "-120"
    assert client.status() == {}


def test_a_wrong_password_joins_nothing(client, manager):
    answer(manager, "<error_num>-206</error_num><error_msg>Wrong password</error_msg>")

    assert join(client.start(), manager) == "-206"
    assert not (client.dir / "acct_mgr_login.xml").exists()


def test_it_is_asked_again_when_it_says_also_after_a_restart(client, manager, project, clock):
    own = "<authenticator>token</authenticator><opaque><id>5</id></opaque>"
    answer(manager, f"{own}<repeat_sec>7200</repeat_sec>{account(project)}")
    join(client.start(), manager)
    project.report("t")
    client.stop()
    answer(manager, account(project, "<detach>1</detach>"))

    client.start()
    assert manager.hits["rpc.php"] == 1
    clock.advance(7200)
    until(lambda: client.status() == {})
    request = request_to(manager)
    fields = ("authenticator", "password_hash", "opaque/id", "project/hostid")
    assert [request.findtext(name) for name in fields] == ["token", None, "5", "7"]


def test_it_steers_projects_until_it_is_left(client, manager, project):
    preferences = """<mod_time>9</mod_time><max_ncpus_pct>25</max_ncpus_pct>
        <suspend_cpu_usage>0</suspend_cpu_usage><run_if_user_active/>"""
    orders = "<resource_share>40</resource_share><no_rsc>CPU</no_rsc>"
    answer(
        manager, f"{account(project, orders)}<global_preferences>{preferences}</global_preferences>"
    )
    join(client.start(), manager)
    project.report("t")

    request = project.ask(client)
    assert float(request.findtext("cpu_req_secs")) == 0
    assert request.findtext("host_info/p_ncpus") == "8"
    assert float(request.findtext(".//max_ncpus_pct")) == 25
    call(client, "<url></url>")
    assert float(client.status()[project.url]["resource_share"]) == 100
    assert float(project.ask(client).findtext("cpu_req_secs")) > 0


@pytest.mark.parametrize("was_attached", [False, True])
def test_a_project_that_it_lists_by_an_old_url_is_one_project(
    client, manager, project, was_attached
):
    old_entry = types.SimpleNamespace(url=project.url.replace("alpha", "old"), key=project.key)
    project.prepare = lambda _: project.say(f"<master_url>{project.url}</master_url>")
    if was_attached:
        client.attach(project)
        client.start()
        project.report("t")
    else:
        client.start()
    answer(manager, account(old_entry))
    join(client, manager)
    until(lambda: list(client.status()) == [project.url])

    client.stop()
    call(client.start())
    assert list(client.status()) == [project.url]
    answer(manager, account(old_entry, "<detach>1</detach>"))
    call(client)
    assert client.status() == {}
    assert request_to(manager).findtext("project/url") == old_entry.url


def test_it_is_told_of_the_work_on_hand_and_if_it_asks_of_the_tasks(client, manager, new_project):
    new_project("own").app("sleep 600", cpus=8).tasks(2)
    answer(manager, "<send_tasks_active/>")
    [running] = client.start().await_running(1)
    join(client, manager)
    assert request_to(manager).find("results") is None

    call(client)
    request = request_to(manager)
    assert [each.text for each in request.iterfind("results/result/name")] == [running]
    assert float(request.findtext("project/not_started_dur")) == pytest.approx(1e4)
    assert float(request.findtext("project/in_progress_dur")) > 0


@pytest.mark.parametrize("names", [["old", "alpha"], ["old", "older"]], ids="+".join)
def test_a_project_that_it_lists_by_two_urls_is_one_project_and_at_rest(
    client, manager, project, names
):
    entries = [
        types.SimpleNamespace(url=project.url.replace("alpha", name), key=project.key)
        for name in names
    ]
    project.prepare = lambda _: project.say(f"<master_url>{project.url}</master_url>")
    answer(manager, "".join(map(account, entries)))
    join(client.start(), manager)
    until(lambda: list(client.status()) == [project.url])
    call(client)
    assert stays(lambda: manager.hits["rpc.php"], 1)
    assert list(client.status()) == [project.url]

    answer(manager, account(entries[0], "<detach>1</detach>") + account(entries[1]))
    call(client)
    assert list(client.status()) == [project.url]
    answer(manager, account(entries[1], "<detach>1</detach>"))
    call(client)
    assert client.status() == {}
