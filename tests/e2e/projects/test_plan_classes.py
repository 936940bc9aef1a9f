"""The plugin's decisions on requests that a real client makes, and what a client does with them."""

import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from backends import simulated_cuda, simulated_opencl
from client import Client
from plan_classes import FP64, JOB, ask, judge, run, spec_of
from project import Project
from stock import read_state
from waiting import until

SHARED = Path(__file__).resolve().parents[4] / "shared"
CAPTURES = SHARED / "captures"
needs_shared = pytest.mark.skipif(not SHARED.exists(), reason="../shared is not there")
WHOLE = "<reserve_compute_units>0</reserve_compute_units>"
ALL_GPUS = "<use_all_gpus>1</use_all_gpus>"


def rule(settings):
    return f"{WHOLE}<project><url>URL</url>{settings}</project>"


def exclusion(number, app=""):
    return f"<exclude_gpu><url>URL</url><device_num>{number}</device_num>{app}</exclude_gpu>"


# The GPUs, <gpu_partition> and options of each. See opencl_driver.cpp for the letters.
HOSTS = {
    "small": (simulated_opencl("l"), WHOLE, ""),
    "large": (simulated_opencl("g"), WHOLE, ""),
    "both": (simulated_opencl("lg"), WHOLE, ALL_GPUS),
    "quarter": (simulated_opencl("g"), rule("<percent>25</percent><max_tasks>3</max_tasks>"), ""),
    "nothing": (simulated_opencl("g"), rule("<percent>0</percent>"), ""),
    "unknown": (simulated_opencl("m"), WHOLE, ""),
    "fp64 excluded": (simulated_opencl("gf"), WHOLE, ALL_GPUS + exclusion(0)),
    "fp64 excluded for app": (
        simulated_opencl("gf"),
        WHOLE,
        ALL_GPUS + exclusion(0, "<app>a</app>"),
    ),
    "cuda": (simulated_cuda(), WHOLE, ""),
}


@pytest.fixture(scope="module")
def requests(tmp_path_factory, environment, key):
    """Each host's first request."""
    made = {}
    for name, (backend, partition, options) in HOSTS.items():
        client = Client(tmp_path_factory.mktemp("host") / "data", environment)
        project = Project("alpha", key)
        client.pose = ""
        client.configure(partition.replace("URL", project.url), options.replace("URL", project.url))
        client.attach(project)
        backend.use(client)
        try:
            client.start()
            made[name] = until(lambda project=project: project.posts.get("cgi"))
        finally:
            client.close()
            project.close()
    return made


@pytest.fixture
def decide(tmp_path, requests):
    return lambda host, settings, *options, **gpu: judge(
        tmp_path, settings, requests[host], *options, **gpu
    )


def as_stock(request):
    return re.sub(rb"<divvy_gpus>.*</divvy_gpus>", b"", request, flags=re.S)


def test_a_request_describes_each_card_under_names_that_are_not_stocks(requests):
    [extension] = ElementTree.fromstring(requests["fp64 excluded"]).findall("divvy_gpus")
    names = ["divvy_units", "divvy_fp64", "divvy_share", "divvy_slice_units", "divvy_excluded"]

    assert [[card.findtext(name) for name in names] for card in extension] == [
        ["36", "1", "0.000000", None, ""],
        ["36", "0", "1.000000", "36", None],
    ]
    assert extension[0].findtext("divvy_model") == "Test card <0> & co"
    assert all(each.tag.startswith("divvy_") for each in extension.iter())
    assert b"divvy_" not in as_stock(requests["fp64 excluded"])


def test_one_job_gets_a_different_fraction_on_a_small_and_a_large_card(decide):
    assert decide("small", JOB)["fraction"] == 1
    assert decide("large", JOB)["fraction"] == 0.25
    assert decide("both", JOB).items() >= {"fraction": 0.25, "gpu": "ATI 1"}.items()


@pytest.mark.parametrize(
    ("host", "settings", "fraction", "basis"),
    [
        ("large", "<divvy_units_used>6</divvy_units_used>", 0.166666, "6 compute units"),
        ("large", "<divvy_units_used>99</divvy_units_used>", 1, "99 compute units"),
        ("large", "<divvy_units_used>1</divvy_units_used>", 0.125, "unless it is set"),
        ("large", f"{JOB}<divvy_max_tasks>2</divvy_max_tasks>", 0.5, "divvy_max_tasks"),
        ("large", f"{JOB}<gpu_ram_used_mb>5000</gpu_ram_used_mb>", 0.5, "5000 of the slice's"),
        ("large", "<ngpus>0.33</ngpus><min_gpu_ram_mb>1000</min_gpu_ram_mb>", 0.33, "ngpus"),
        ("small", "<ngpus>0.33</ngpus><min_gpu_ram_mb>1000</min_gpu_ram_mb>", 0.5, "1000 of"),
        ("large", "<ngpus>-1</ngpus><gpu_ram_used_mb>4000</gpu_ram_used_mb>", 0.333333, "4000 of"),
        ("quarter", JOB, 0.333333, "the user's"),
        ("unknown", f"{JOB}<ngpus>0.5</ngpus>", 0.5, "ngpus"),
        ("both", f"{JOB}<ngpus>2</ngpus>", 2, "ngpus"),
    ],
)
def test_the_tightest_limit_sets_the_fraction(decide, host, settings, fraction, basis):
    answer = decide(host, settings)
    assert answer["fraction"] == fraction
    assert basis in answer["basis"]


def test_the_projected_speed_is_scaled_by_the_slice(decide):
    whole, quarter = decide("large", ""), decide("quarter", "")
    assert quarter["share"] == 0.25
    assert quarter["projected_flops"] == pytest.approx(whole["projected_flops"] / 4)


def test_fp64_work_is_withheld_where_the_only_fp64_card_is_excluded(decide):
    answer = decide("fp64 excluded", FP64)
    assert answer["code"] == "needs_fp64"
    assert answer["reason"] == "ATI 0 is excluded; ATI 1 lacks double precision"
    assert decide("fp64 excluded", "")["gpu"] == "ATI 1"

    assert "excluded for a;" in decide("fp64 excluded for app", FP64, "--app", "a")["reason"]
    assert decide("fp64 excluded for app", FP64, "--app", "b")["gpu"] == "ATI 0"


@pytest.mark.parametrize(
    ("host", "settings", "code", "reason"),
    [
        ("nothing", "", "no_share", "ATI 0 has no share"),
        ("small", "<min_gpu_ram_mb>3000</min_gpu_ram_mb>", "gpu_too_small", "2048 MiB, and 3000"),
        ("small", "<divvy_min_units>9</divvy_min_units>", "too_few_units", "8 compute units"),
        ("large", "<cuda/>", "needs_api", "lacks CUDA"),
        ("large", "<max_gpu_peak_flops>1e9</max_gpu_peak_flops>", "gpu_speed", "above the"),
        ("large", "<ngpus>2</ngpus>", "needs_several_gpus", "2 GPUs are needed"),
        ("quarter", "<ngpus>2</ngpus>", "gpu_is_split", "is split"),
        ("cuda", "", "no_gpu", "no ATI GPU"),
        ("large", "<cpu_feature>abacus</cpu_feature>", "condition", "lacks abacus"),
        ("large", "<os_regex>^Plan 9</os_regex>", "condition", "does not match <os_regex>"),
        ("large", "<max_core_client_version>70000</max_core_client_version>", "condition", "80204"),
    ],
)
def test_each_refusal_has_its_reason(decide, host, settings, code, reason):
    answer = decide(host, settings)
    assert answer["code"] == code
    assert reason in answer["reason"]


def test_a_cuda_class_is_held_to_the_driver_and_names_what_it_leaves_to_the_server(decide):
    cuda = "<gpu_type>nvidia</gpu_type><cuda/>"
    answer = decide("cuda", f"{JOB}{FP64}<user_id>3</user_id>", gpu=cuda)
    assert (answer["fraction"], answer["left_to_server"]) == (0.125, ["user_id"])

    answer = decide("cuda", "<min_nvidia_compcap>1000</min_nvidia_compcap>", gpu=cuda)
    assert "is 900, below the <min_nvidia_compcap> of 1000" in answer["reason"]


def test_a_request_without_the_extension_gets_stocks_answer(tmp_path, requests):
    answer = judge(tmp_path, f"{JOB}<ngpus>0.5</ngpus>", as_stock(requests["quarter"]))
    assert (answer["client"], answer["fraction"], answer["share"]) == ("stock", 0.5, 1)


@needs_shared
def test_a_captured_stock_request_gets_what_the_real_server_sent():
    exchange = CAPTURES / "scheduler/06_gpu_half_and_dp"
    reply = Path(f"{exchange}.reply.xml").read_text()
    sent = re.findall(r"<plan_class>(\w+)</plan_class>\s*<avg_ncpus>.*?<count>(.*?)<", reply, re.S)

    assert {name for name, _ in sent} == {"opencl_ati_half", "opencl_ati_dp"}
    for name, count in sent:
        answer = ask(CAPTURES / "server/plan_class_spec.xml", f"{exchange}.request.xml", name)
        assert (answer["client"], answer["fraction"]) == ("stock", float(count))


@needs_shared
def test_real_projects_specs_are_read_with_their_slips(tmp_path, requests):
    request = tmp_path / "request.xml"
    request.write_bytes(requests["large"])
    sample, machines = sorted((SHARED / "corpus/plan_class_spec").iterdir())

    answer = ask(sample, request, "opencl_amd_101")
    assert (answer["fraction"], answer["gpu"]) == (1, "ATI 0")
    assert sum("<min_opencl_version> is closed by" in each for each in answer["warnings"]) == 2
    assert "virtualbox" in ask(machines, request, "vbox64_mt")["left_to_server"]


def test_the_text_begins_with_the_fraction_or_the_reason(tmp_path, decide):
    decide("quarter", JOB)
    done = run(tmp_path / "spec.xml", tmp_path / "request.xml", "it")
    assert (done.returncode, done.stdout.split()[0]) == (0, "0.333333")
    assert "25% of ATI 0" in done.stdout

    decide("nothing", JOB)
    done = run(tmp_path / "spec.xml", tmp_path / "request.xml", "it")
    assert (done.returncode, done.stdout) == (1, "Refused: ATI 0 has no share for this project\n")


@pytest.mark.parametrize(
    ("spec", "warning"),
    [
        (spec_of(JOB).replace("\n", "\r\n").encode(), None),
        (spec_of(f"<!-- {FP64} -->{JOB}".replace(">8<", ">\n 8 <!-- SMs -->\n<")).encode(), None),
        (spec_of(JOB).encode("utf-8-sig"), "spec.xml:1: BOINC's server reads this file only as"),
        (spec_of(JOB).encode("utf-16"), "spec.xml:1: BOINC's server reads this file only as"),
        (spec_of(JOB).replace("opencl", "OpenCL").encode(), "spec.xml:3: BOINC's server knows"),
        (spec_of(JOB).replace("amd", "AMD").encode(), 'this type only as "amd"'),
        (spec_of(f"{JOB}\n<divvy_unit>3</divvy_unit>").encode(), "spec.xml:5: <divvy_unit> is not"),
        (spec_of(f"{JOB}\n<cuda> 1 <cuda>").encode(), "spec.xml:5: <cuda> is closed by <cuda>"),
    ],
    ids=["crlf", "comments", "bom", "utf-16", "case", "case of type", "unknown", "unclosed"],
)
def test_a_spec_as_people_save_it_gives_the_same_answer(tmp_path, decide, spec, warning):
    clean = decide("large", JOB)
    (tmp_path / "spec.xml").write_bytes(spec)
    answer = ask(tmp_path / "spec.xml", tmp_path / "request.xml")

    assert answer | {"warnings": []} == clean
    assert [warning in each for each in answer["warnings"]] == ([True] if warning else [])


@pytest.mark.parametrize(
    ("settings", "error"),
    [
        (
            "<ngpus>0,5</ngpus>",
            'spec.xml:4: <ngpus> must be a number from -1000 to 1000, not "0,5"',
        ),
        (
            "\n<divvy_units_used>1.5</divvy_units_used>",
            "spec.xml:5: <divvy_units_used> must be a whole",
        ),
        ("<cpu_frac>nan</cpu_frac>", "spec.xml:4: <cpu_frac> must be a number"),
        ("<cuda>yes</cuda>", "spec.xml:4: <cuda> must be empty, 0 or 1"),
        ("<os_regex>(</os_regex>", "spec.xml:4: <os_regex> is not a regular expression"),
        ("<ngpus>1</ngpu>", "spec.xml:4: this is not well-formed XML"),
        ("<name>other</name>", "has no class it; it has other"),
    ],
)
def test_a_mistake_in_the_spec_is_named_with_its_line(decide, settings, error):
    assert error in decide("large", settings)["error"]


def test_a_bad_request_or_command_is_an_error_and_no_refusal(tmp_path, requests):
    boastful = requests["large"].replace(b"<divvy_share>1.0", b"<divvy_share>9.0")
    assert "<divvy_share> must be a number from 0 to 1" in judge(tmp_path, "", boastful)["error"]
    assert "not well-formed" in judge(tmp_path, "", requests["large"][:900])["error"]
    spec = tmp_path / "spec.xml"
    assert "spec.xml:1: expected <scheduler_request>" in ask(spec, spec)["error"]
    assert "No such file" in ask(spec, tmp_path / "none")["error"]
    assert "Is a directory" in ask(tmp_path, spec)["error"]
    assert run(spec).returncode == 2


def test_stated_needs_place_tasks_outlast_a_restart_and_stay_from_managers(client, project):
    client.pose = ""
    client.configure(WHOLE, ALL_GPUS)
    simulated_opencl("fl").use(client).offer(project, "sleep 1000", gpus=0.25).tasks(4)
    needs = "<divvy_fp64>1</divvy_fp64><divvy_units_used>4</divvy_units_used>"
    project.change_offer("<coproc>", f"<divvy_needs>{needs}</divvy_needs><coproc>")

    for _ in range(2):
        client.start()
        running = client.await_running(2)
        assert all("1" in client.task(name)["resources"].split("device")[1] for name in running)
        assert client.rpc("<get_state/>").find(".//divvy_needs") is None
        assert client.stop() == 0
        assert read_state(client.dir).findtext("app_version/divvy_needs/divvy_units_used") == "4"
