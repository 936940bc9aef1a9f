"""What a manager does through GUI RPC: settings, transfers, previews and subscriptions."""

import pytest

from client import COPY, FINISH, TEST_APP
from waiting import until

SAVED = "<cc_config>\n<options><ncpus>2</ncpus></options>\n</cc_config>"
POLICY = "<!-- evenings -->\n<max_percent>40</max_percent>"


@pytest.mark.parametrize("saved", [SAVED, ""], ids=["saved", "cleared"])
def test_a_stock_managers_cc_config_keeps_the_gpu_partition(client, saved):
    client.configure(POLICY)
    client.start().rpc(f"<set_cc_config>\n{saved}\n</set_cc_config>")
    client.rpc("<read_cc_config/>")

    assert client.gpus()[0]["max_percent"] == 40
    assert POLICY in (client.dir / "cc_config.xml").read_text()
    assert client.rpc("<get_cc_config/>").findtext(".//ncpus") == ("2" if saved else None)


def test_a_cc_config_with_a_partition_of_its_own_replaces_the_old(client):
    client.configure(POLICY)
    client.start().rpc("<set_cc_config><cc_config><gpu_partition/></cc_config></set_cc_config>")

    assert "max_percent" not in (client.dir / "cc_config.xml").read_text()


def test_a_damaged_cc_config_with_a_partition_is_not_overwritten(client):
    client.configure("<max_percent>40</max_percnt>")
    before = (client.dir / "cc_config.xml").read_text()
    with client.start().connect() as manager:
        assert "cc_config.xml:4" in manager.call(
            f"<set_cc_config>{SAVED}</set_cc_config>"
        ).findtext("error")
    assert (client.dir / "cc_config.xml").read_text() == before


def test_preferences_are_set_read_and_taken_away(client):
    def working():
        client.rpc("<read_global_prefs_override/>")
        reply = client.rpc("<get_global_prefs_working/>")[0]
        return float(reply.findtext("max_ncpus_pct")), reply.findtext("override_file_present")

    own = "<global_preferences><max_ncpus_pct>25</max_ncpus_pct></global_preferences>"
    client.start().rpc(f"<set_global_prefs_override>{own}</set_global_prefs_override>")
    assert working() == (25, "1")
    assert client.rpc("<get_global_prefs_override/>").findtext(".//max_ncpus_pct") == "25"
    client.rpc("<set_global_prefs_override>\n\n</set_global_prefs_override>")
    assert working() == (100, "0")


def test_an_app_config_is_set_and_read(client, project):
    project.app("sleep 600").tasks(3)
    client.start().await_running(3)
    url = f"<url>{project.url}</url>"
    limit = "<app_config><project_max_concurrent>1</project_max_concurrent></app_config>"

    client.rpc(f"<set_app_config>{url}{limit}</set_app_config>")
    client.rpc("<read_cc_config/>")
    client.await_running(1)
    assert (
        client.rpc(f"<get_app_config>{url}</get_app_config>").findtext(".//project_max_concurrent")
        == "1"
    )


@pytest.mark.parallel_transfers
def test_transfers_are_shown_retried_and_aborted(client, project):
    def shown(name):
        return client.rpc("<get_file_transfers/>").find(f".//file_transfer[name='{name}']")

    def tell(call, name):
        client.rpc(
            f"<{call}><project_url>{project.url}</project_url><filename>{name}</filename></{call}>"
        )

    project.app(COPY).task("stuck", given=bytes(100_000)).task("t", refs="<copy_file/>")
    project.faults.update({"stuck_in": ["stall"], "upload": [503]})
    client.start().await_log("Temporarily failed upload")

    assert float(shown("stuck_in").findtext("file_xfer/bytes_xferred")) == 50_000
    assert [shown("t_out").findtext(f".//{name}") for name in ("is_upload", "num_retries")] == [
        "1",
        "1",
    ]
    tell("retry_file_transfer", "t_out")
    tell("abort_file_transfer", "stuck_in")
    assert [project.report(name)["exit_status"] for name in ("t", "stuck")] == ["0", "-186"]
    until(lambda: len(client.rpc("<get_old_results/>")[0]) == 2)
    assert (
        float(client.rpc("<get_old_results/>").findtext(".//*[result_name='t']/elapsed_time")) > 0
    )
    assert len(client.rpc("<get_file_transfers/>")[0]) == 0


def test_a_servers_links_cannot_pass_for_fields_of_the_project(client, project):
    project.say("""<gui_urls><gui_url><name>A &amp; B</name><url>https://a.example/?a=1&b=2</url></gui_url>
        <master_url>https://other.example/</master_url></gui_urls>""")
    client.start().await_log("Scheduler request completed")

    status = client.rpc("<get_project_status/>")
    assert [each.text for each in status.iter("master_url")] == [project.url]
    assert [each.text for each in status.find(".//gui_url")] == [
        "A & B",
        None,
        "https://a.example/?a=1&b=2",
    ]


def test_a_preview_shows_a_policy_and_changes_nothing(client, project):
    project.app(TEST_APP, gpus=1).task("t", "work 600")
    client.start().await_running(1)
    before = (client.dir / "cc_config.xml").read_text()

    gpu = client.rpc("<preview_gpu_policy><max_percent>25</max_percent></preview_gpu_policy>").find(
        ".//gpu"
    )
    assert (float(gpu.findtext("boinc_share")), gpu.findtext("boinc_units/count")) == (0.25, "1")
    assert client.gpus()[0]["max_percent"] == 100
    assert (client.dir / "cc_config.xml").read_text() == before


def test_the_history_of_a_gpu_outlasts_a_restart_and_a_damaged_file_of_format_1(client, project):
    def held():
        uses = client.rpc("<get_gpu_history/>").iterfind(".//use[project_name='alpha']")
        return sum(float(use.findtext("seconds")) for use in uses)

    project.app(f"sleep 1; {FINISH}", gpus=1).task("t")
    client.start()
    project.report("t")
    before = held()
    client.stop()

    client.start()
    assert held() == pytest.approx(before)
    assert before > 0.5
    assert (
        client.rpc("<get_gpu_history><since>9e9</since></get_gpu_history>").find(".//use") is None
    )
    client.stop()
    client.write("divvy_gpu_history.xml", "<gpu_hist")
    client.start()
    assert held() == pytest.approx(before)
    assert len(list(client.dir.glob("divvy_gpu_history.xml.damaged-*"))) == 1


def test_a_subscriber_gets_everything_once_and_then_what_changes(client, project):
    def next_with(path):
        while (update := manager.receive().find("update")).find(path) is None:
            pass
        return update

    client.start().await_log("Scheduler request completed")
    with client.connect() as manager:
        assert manager.call("<subscribe/>")[0].tag == "success"
        parts = "gpus cc_status projects results file_transfers revision config msgs"
        assert [part.tag for part in manager.receive()[0]] == parts.split()

        client.rpc("<set_gpu_mode><never/></set_gpu_mode>")
        update = next_with("cc_status[gpu_mode='3']")
        assert update.find("file_transfers") is None
        assert "Starting Divvy" not in "".join(update.itertext())

        project.app(TEST_APP).task("t", "work 600")
        project.ask(client)
        until(lambda: float(next_with("results/result").findtext(".//fraction_done") or 0) > 0)


def test_a_subscriber_that_asks_for_a_pause_gets_one_and_a_new_call_ends_it(client):
    client.start()
    with client.connect() as slow, client.connect() as quick:
        for manager, pause in [(slow, 600), (quick, 0)]:
            manager.call(f"<subscribe><pause_seconds>{pause}</pause_seconds></subscribe>")
            manager.receive()
        client.rpc("<set_gpu_mode><never/></set_gpu_mode>")
        until(lambda: quick.receive().findtext(".//gpu_mode") == "3")

        assert slow.call("<subscribe/>")[0].tag == "success"
        assert slow.receive().findtext(".//gpu_mode") == "3"
