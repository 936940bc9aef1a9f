"""Stock BOINC, Divvy, stock BOINC and Divvy again take turns in one data directory."""

import random
import re

import pytest

from backends import OPENCL
from client import FINISH, TEST_APP, folder_name
from project import md5
from stock import UPLOAD_HANDLER, read_state, records_of, suit_stock
from waiting import until

pytestmark = pytest.mark.parallel_transfers

COPY = f"cp in out; {FINISH}"
LARGE = random.Random(1).randbytes(160_000)
BOUNDS = (
    "<rsc_fpops_bound>1e16</rsc_fpops_bound><rsc_memory_bound>1e7</rsc_memory_bound>"
    "<rsc_disk_bound>1e8</rsc_disk_bound>"
)
PICTURES = """<project_files>
<file_ref><file_name>icon</file_name><open_name>stat_icon</open_name></file_ref>
</project_files>"""
# Stock BOINC does not find the simulated GPU, so it is told of one.
OPTIONS = (
    "<dont_contact_ref_site/><no_priority_change/><coproc><type>ATI</type><count>1</count></coproc>"
)
FOR_EVER = 1000


@pytest.fixture
def turns(stock, client):
    """Both clients have one GPU, and neither gives way to other programs."""
    OPENCL.use(client)
    client.pose = ""
    client.configure("<max_percent>80</max_percent> <!-- mine -->", OPTIONS)
    client.prefer(suspend_cpu_usage=0, run_gpu_if_user_active=1, run_on_batteries=1)
    return [stock, client, stock, client]


@pytest.fixture
def project(project):
    return suit_stock(project)


def contact(client, *projects):
    """Ends once the client has taken in all that the projects have to say."""
    for project in projects:
        client.tell("project_update", project)
    until(lambda: all(is_settled(client, project) for project in projects))


def is_settled(client, project):
    status = client.rpc("<get_project_status/>").find(f".//project[master_url='{project.url}']")
    return status.findtext("sched_rpc_pending", "0") == "0" and not project.next_reply


def assert_each_succeeded_once(project, outputs):
    for name, output in outputs.items():
        report = project.report(name)
        assert (report["state"], report["exit_status"]) == ("5", "0"), report
        assert project.uploads[f"{name}_out"] == output
    assert sorted(report["name"] for report in project.reports) == sorted(outputs)


def checkpoint_time(client, name):
    return float(client.task(name).get("checkpoint_cpu_time", 0))


def await_checkpoints(client, names):
    before = {name: checkpoint_time(client, name) for name in names}
    until(lambda: all(checkpoint_time(client, name) > before[name] for name in names))
    return {name: checkpoint_time(client, name) for name in names}


def await_removal(client, name):
    until(lambda: not client.task(name))


def test_each_client_goes_on_from_the_others_checkpoints(turns, client, project):
    # The turns in which each task begins and ends.
    spans = {"cpu": (0, 3), "gpu": (0, 3), "stocks": (0, 1), "divvys": (1, 2), "late": (1, 3)}
    project.app(TEST_APP).app(TEST_APP, "gpu", gpus=1)
    steps = {name: ["0"] for name in spans}
    cpu_times = {}

    for turn, current in enumerate(turns):
        for name in (name for name, (first, _) in spans.items() if first == turn):
            project.task(name, "work 600", "gpu" if name == "gpu" else "app", workunit=BOUNDS)
        contact(current.start(), project)
        going_on = [name for name, (first, last) in spans.items() if first <= turn < last]
        for name in going_on:
            assert checkpoint_time(current, name) >= cpu_times.get(name, 0), name
        cpu_times |= await_checkpoints(current, going_on)
        for name in (name for name, (_, last) in spans.items() if last == turn):
            assert float(project.report(name)["final_cpu_time"]) >= cpu_times[name]
            await_removal(current, name)
        checkpoints = {name: current.slot(name) / "checkpoint" for name in going_on}
        current.close()

        for name, checkpoint in checkpoints.items():
            if spans[name][1] == turn + 1:
                # One step from the end, so that it ends in its turn on a computer of any speed.
                checkpoint.write_text("5999")
            steps[name].append(checkpoint.read_text())

    assert_each_succeeded_once(project, dict.fromkeys(spans, b"answer to question"))
    for name in spans:
        assert re.findall(r"from step (\d+)", project.report(name)["stderr_out"]) == steps[name]
    assert read_state(client.dir).find("result") is None


def settings_in(folder):
    state = read_state(folder)
    settings = {
        path: state.findtext(path)
        for path in ["host_info/host_cpid", "user_run_request", "user_gpu_request"]
    }
    for field in ["use_http_proxy", "http_server_name", "http_server_port", "no_proxy"]:
        settings[field] = state.findtext(f"proxy_info/{field}")
    for url, record in records_of(state):
        fields = {
            "project": ["hostid", "cross_project_id", "resource_share", "dont_request_more_work"],
            "file": ["status", "sticky"],
            "result": ["state", "suspended_via_gui"],
        }.get(record.tag, [])
        for field in fields:
            settings[url, record.findtext("name"), field] = record.findtext(field)
    for path in [*folder.glob("projects/*/kept"), folder / "cc_config.xml"]:
        settings[path] = path.read_text()
    settings["preferences"] = (folder / "global_prefs_override.xml").read_text()
    return settings


def test_what_the_user_and_the_project_have_set_stays_set(turns, stock, new_project):
    alpha = suit_stock(new_project("alpha"), f"<cross_project_id>{md5(b'user')}</cross_project_id>")
    alpha.app(TEST_APP).task("held", "work 600", workunit=BOUNDS)
    alpha.offer_file("kept", b"tables", f"<sticky/><md5_cksum>{md5(b'tables')}</md5_cksum>")
    alpha.say("<project_preferences>\n<resource_share>37</resource_share>\n</project_preferences>")
    # Stock BOINC cannot stop an app that it has suspended in the moment of its start.
    await_checkpoints(stock.start(), ["held"])
    stock.await_log("Finished download of kept")
    stock.tell("suspend_result", alpha, "held")
    stock.tell("project_nomorework", alpha)
    stock.rpc("<set_run_mode><always/></set_run_mode>")
    stock.rpc("<set_gpu_mode><never/></set_gpu_mode>")
    stock.rpc(f"""<set_proxy_settings><proxy_info>
        <use_http_proxy/><http_server_name>127.0.0.1</http_server_name>
        <http_server_port>3128</http_server_port>
        <no_proxy>127.0.0.1:{alpha.server.server_port}</no_proxy>
        </proxy_info></set_proxy_settings>""")
    contact(stock, alpha)
    stock.close()
    settings = settings_in(stock.dir)
    assert settings[alpha.url, None, "resource_share"] == "37.000000"
    assert settings[alpha.url, "held", "suspended_via_gui"] == ""
    assert settings[alpha.url, "kept", "status"] == "1"
    assert (settings["user_gpu_request"], settings["http_server_port"]) == ("3", "3128")
    assert "<gpu_partition>" in settings[stock.dir / "cc_config.xml"]

    for current in turns[1:]:
        earlier = len(alpha.requests)
        contact(current.start(), alpha)
        current.close()
        assert settings_in(current.dir) == settings
        for request in alpha.requests[earlier:]:
            assert float(request.findtext("work_req_seconds")) == 0
            assert request.findtext("other_results/other_result/name") == "held"

    known = alpha.requests[1:]
    assert {request.findtext("hostid") for request in known} == {"7"}
    assert {r.findtext("host_info/host_cpid") for r in known} == {settings["host_info/host_cpid"]}
    assert [int(request.findtext("rpc_seqno")) for request in known] == list(range(len(known)))


def test_a_projects_pictures_stay_with_it(turns, stock, new_project):
    alpha, beta = new_project("alpha"), new_project("beta")
    for each in alpha, beta:
        each.offer_file("icon", b"picture", f"<md5_cksum>{md5(b'picture')}</md5_cksum>")
        suit_stock(each, f"{each.next_reply}{PICTURES}")
        each.next_reply = ""
    stock.start().await_log("Finished download of icon", 2)
    stock.close()

    for current in turns[1:]:
        contact(current.start(), alpha, beta)
        current.close()
        records = records_of(read_state(current.dir))
        owners = sorted(url for url, record in records if record.tag == "project_files")
        pictures = [path.read_bytes() for path in current.dir.glob("projects/*/icon")]
        assert (owners, pictures) == (sorted([alpha.url, beta.url]), [b"picture"] * 2)


def retry_transfers(client):
    client.rpc("<network_available/>")


def await_refusals(client, direction, names):
    """Ends once the client has tried each file in this turn, and has put it off."""

    def have_failed():
        log = client.log.rpartition("Initialization completed")[2]
        if all(f"Temporarily failed {direction} of {name}" in log for name in names):
            return True
        retry_transfers(client)

    until(have_failed)


@pytest.mark.parametrize("last", [2, 3], ids=["sent by stock", "sent by Divvy"])
def test_uploads_wait_through_every_hand_over(turns, project, last):
    project.app(COPY)
    project.faults[UPLOAD_HANDLER] = [503] * FOR_EVER
    outputs = {}

    for turn, current in enumerate(turns[:last]):
        outputs[f"t{turn}"] = LARGE[turn:]
        project.task(f"t{turn}", given=LARGE[turn:], refs="<copy_file/>", workunit=BOUNDS)
        contact(current.start(), project)
        await_refusals(current, "upload", [f"{name}_out" for name in outputs])
        current.close()
        assert not project.reports

    project.faults[UPLOAD_HANDLER] = []
    retry_transfers(turns[last].start())
    assert_each_succeeded_once(project, outputs)
    assert sorted(line for line in project.log if "_" in line) == sorted(
        f"{name}_{file} from 0" for name in outputs for file in ("in", "out")
    )


def test_a_download_goes_on_from_where_the_other_client_left_it(turns, client, project):
    project.app(COPY).task("t", given=LARGE, refs="<copy_file/>", workunit=BOUNDS)
    part = client.dir / "projects" / folder_name(project.url) / "t_in"
    sizes = [0]

    for current in turns[:-1]:
        project.faults["t_in"] = ["cut", *[503] * FOR_EVER]
        project.log.clear()
        await_refusals(current.start(), "download", ["t_in"])
        current.close()
        assert next(line for line in project.log if "t_in" in line) == f"t_in from {sizes[-1]}"
        assert sizes[-1] < part.stat().st_size < len(LARGE)
        sizes.append(part.stat().st_size)

    project.faults["t_in"] = []
    retry_transfers(client.start())
    assert_each_succeeded_once(project, {"t": LARGE})
    assert project.log.count(f"t_in from {sizes[-1]}") == 1
