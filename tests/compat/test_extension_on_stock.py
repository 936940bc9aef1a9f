"""Debian's client, with an app that uses Divvy's API and a reply that states the app's needs."""

from client import BUILD, FINISH
from collatz import COLLATZ, expected_output
from kernel_log import spans
from plan_classes import FP64, JOB, judge
from stock import suit_stock

NEEDS = """<divvy_needs>
    <divvy_fp64>1</divvy_fp64>
    <divvy_min_units>999</divvy_min_units>
</divvy_needs>"""
BOUNDS = (
    "<rsc_fpops_bound>1e18</rsc_fpops_bound><rsc_memory_bound>1e9</rsc_memory_bound>"
    "<rsc_disk_bound>1e8</rsc_disk_bound>"
)


def posing_environment(client, project):
    """With no page to follow, the layer only shows PoCL as a GPU, so that stock BOINC finds one."""
    script = f"env | grep -E '^DIVVY_GATE_(PLATFORM|DEVICE|POSE_VENDOR)=' > out; {FINISH}"
    project.app(script, "env", gpus=1).task("env", app="env", refs="<copy_file/>")
    client.start()
    project.report("env")
    client.await_log("Scheduler request completed", 2)
    assert client.stop() == 0
    settings = dict(line.split("=", 1) for line in project.uploads["env_out"].decode().splitlines())
    return settings | {"OPENCL_LAYERS": str(BUILD / "lib/divvy/libdivvy_gate.so")}


def test_the_example_gets_the_whole_gpu_and_the_client_stocks_answer(
    stock, client, project, tmp_path
):
    client.configure(options="<dont_contact_ref_site/><no_priority_change/>")
    client.prefer(suspend_cpu_usage=0, run_gpu_if_user_active=1)
    stock.environment |= posing_environment(client, suit_stock(project))
    project.app(COLLATZ, gpus=1).task(
        "t", "items=4096 log=../../launches", given=b"0 2", workunit=BOUNDS
    )
    project.change_offer("<coproc>", f"{NEEDS}\n<coproc>")
    stock.start()
    stock.tell("project_update", project)

    report = project.report("t", 120)
    assert report["exit_status"] == "0", report
    assert "<core_client_version>7." in project.posts["cgi"].decode()
    assert "Share: 100% of the device" in report["stderr_out"]
    assert project.uploads["t_out"] == expected_output(2, 4096)
    assert len(spans(stock.dir / "launches")) > 2

    answer = judge(tmp_path, f"{JOB}{FP64}<ngpus>0.5</ngpus>", project.posts["cgi"])
    assert (answer["client"], answer["fraction"], answer["share"]) == ("stock", 0.5, 1)
