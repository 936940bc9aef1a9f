"""The GPUs page: the real sliders are dragged against a real client."""

import re

import pytest

from backends import simulated_cuda, simulated_opencl
from client import OPENCL_LOAD
from input_watcher import InputWatcher
from kernel_log import next_shares
from processes import units_used
from tolerance import about, expect
from waiting import stays, until


def config_of(client):
    return (client.dir / "cc_config.xml").read_text()


def asked(client, card=0):
    slices = client.gpus()[card]["slices"]
    return {each["project_name"]: each["asked_percent"] for each in slices if each["project_name"]}


def measured(window, slider):
    return float(window.figure(f"{slider}, measured").replace("\N{EN DASH}", "nan").rstrip("%"))


@pytest.mark.alone
def test_the_apps_measured_share_follows_the_dragged_slider(client, project, window):
    project.app(OPENCL_LOAD, gpus=1).task("t")
    client.limit(60)
    window.open(client.start())
    kernels = client.slot("t") / "kernels"
    expect(lambda: next_shares([kernels]), [about(0.6)])

    window.drag("Use at most", 20)
    expect(lambda: next_shares([kernels]), [about(0.2)])
    until(lambda: measured(window, "Share of alpha") == about(20))
    window.await_text("Shared in time")
    window.await_text("Tested only on an H100")
    window.await_limit("Held to 20% by “Use at most”")

    def in_chart(pattern):
        found = re.findall(pattern, window.find("Shares over time")["description"])
        return float(found[-1]) if found else -100

    window.click("Details…")
    until(lambda: in_chart(r"alpha, given: now (\d+)%") == 20)
    until(lambda: in_chart(r"alpha: now (\d+)%") == about(20))
    window.choose("Period of the chart", "Last day")
    until(lambda: in_chart(r"alpha: now \d+%, at most (\d+)%") >= 0)


def test_a_drag_outlasts_a_project_that_is_added_meanwhile(client, project, new_project, window):
    window.open(client.start()).find("Share of alpha")
    window.hold_slider("Use at most", 35)
    beta = new_project("beta")
    client.rpc(
        f"<project_attach><project_url>{beta.url}</project_url>"
        "<authenticator>k</authenticator></project_attach>"
    )
    until(lambda: beta.requests)
    assert stays(lambda: window.slider("Use at most"), 3)
    window.let_go()

    until(lambda: client.gpus()[0]["max_percent"] == 35, 10)
    window.find("Share of beta")


def test_three_drags_keep_the_desktop_a_unit_and_give_half_and_a_quarter(
    client, new_project, window
):
    for name in ("einstein", "poem"):
        new_project(name).app(f"while :; do '{OPENCL_LOAD}'; done", gpus=1).task(name)
    client.configure("<reserve_compute_units>0</reserve_compute_units>")
    client.start("--start_delay", "0").rpc("<set_gpu_mode><never/></set_gpu_mode>")
    window.open(client).await_limit("Paused, because you switched it off")

    window.drag("Use at most", 75)
    window.drag("Share of einstein", 90)
    until(lambda: asked(client).get("einstein") == 75)
    window.drag("Share of poem", 25)
    until(lambda: asked(client) == {"einstein": 50, "poem": 25})
    assert window.slider("Share of einstein") == 50

    window.click("Resume")
    pids = [client.pid(name, "opencl-load") for name in ("einstein", "poem")]
    assert units_used(*pids, cpu_seconds=0.5) == [{1, 2}, {3}]
    until(
        lambda: window.bar() == "einstein: units 1\N{EN DASH}2; poem: unit 3; Left for you: unit 0"
    )
    window.await_text("Divided")


def test_holding_previews_escape_cancels_and_letting_go_can_be_undone(client, project, window):
    client.configure("<max_percent>75</max_percent> <!-- summer -->")
    client.write("cc_config.xml", "<!-- my rig -->\n" + config_of(client))
    before = config_of(client)
    window.open(client.start())

    window.hold_slider("Use at most", 10)
    until(lambda: "Preview; All projects: unit 3 for 40% of the time" in window.bar())
    assert stays(lambda: config_of(client), 0.6)
    window.keys("Escape")
    window.let_go()
    assert (window.slider("Use at most"), config_of(client)) == (75, before)

    window.drag("Use at most", 50)
    until(lambda: config_of(client) == before.replace("75", "50"))
    window.choose("Kept for the desktop", "Nothing")
    window.click("Never mix applications")
    until(lambda: client.gpus()[0]["sharing"] == "mixed")
    assert client.gpus()[0]["reserve_compute_units"] == 0
    until(lambda: "no percentages" in window.box("How they are kept apart")["value"])

    for _ in range(3):
        window.click("Undo")
    until(lambda: config_of(client) == before)
    until(lambda: window.slider("Use at most") == 75)
    assert window.find("Never mix applications")["checked"]
    window.keys("ctrl+shift+z")
    until(lambda: client.gpus()[0]["max_percent"] == 50)


def test_the_first_change_to_a_computer_without_a_file_can_be_undone(client, window):
    simulated_opencl().use(client)
    (client.dir / "cc_config.xml").unlink()
    window.open(client.start()).drag("Use at most", 30)
    until(lambda: client.gpus()[0]["max_percent"] == 30)
    window.click("Undo")
    until(lambda: client.gpus()[0]["max_percent"] == 100)


def test_an_edit_by_hand_shows_up_and_is_never_overwritten(client, project, window):
    window.open(client.start()).drag("Use at most", 50)
    window.find("Undo", enabled=True)

    client.configure(f"<project><url>{project.url}</url><percent>12.5</percent></project>")
    until(lambda: window.figure("Share of alpha, asked") == "12.5%")
    assert (window.slider("Use at most"), asked(client)) == (100, {"alpha": 12.5})
    window.click("Undo")
    window.await_text("edited meanwhile")
    assert asked(client) == {"alpha": 12.5}

    client.configure("<max_percent>lots</max_percent>")
    broken = config_of(client)
    window.await_text("cc_config.xml:4: <max_percent> must be")
    window.drag("Share of alpha", 40)
    window.await_text("nothing was changed")
    assert (window.figure("Share of alpha, asked"), config_of(client)) == ("12.5%", broken)
    client.configure()
    until(lambda: "stay in force" not in window.text())


def test_keys_alone_set_a_share(client, project, window):
    window.open(client.start()).find("Share of alpha")
    visited = []
    while not window.find("Share of alpha")["focused"]:
        window.keys("Tab")
        visited += [each["name"] for each in window.matching(focused=True)]
        assert len(visited) < 10
    assert visited[-3:] == ["Use this GPU", "Use at most", "Share of alpha"]

    window.keys("Home", "Prior", "Prior", "Right")
    until(lambda: asked(client) == {"alpha": 21})
    window.keys("Tab", "space")
    until(lambda: asked(client) == {})


def test_a_card_of_132_units_is_shared_in_time_and_cards_are_set_apart(client, project, window):
    simulated_cuda(2).use(client)
    client.pose = ""
    client.configure(
        f"<reserve_compute_units>1</reserve_compute_units>"
        f"<project><url>{project.url}</url><percent>50</percent></project>"
    )
    client.start().await_log("Scheduler request completed")
    window.open(client).await_text("132 compute units")
    assert re.fullmatch(
        r"alpha: 50%, idle; Unused: 49.2%; Left for you: 0.8%",
        window.bar(within="NVIDIA 1"),
    )

    window.click("Automatic share of alpha", within="NVIDIA 1")
    until(lambda: [asked(client, card) for card in (0, 1)] == [{"alpha": 50}, {}])
    window.drag("Use at most", 20, within="NVIDIA 0")
    until(lambda: [gpu["max_percent"] for gpu in client.gpus()] == [20, 100])
    until(lambda: window.figure("Share of alpha, asked", within="NVIDIA 0") == "20%")
    assert asked(client) == {"alpha": 50}

    for is_used in (False, True):
        window.click("Use this GPU", within="NVIDIA 1")
        until(lambda is_used=is_used: client.gpus()[1]["used"] == is_used)
        until(lambda is_used=is_used: ("switched off" not in window.text()) == is_used)


@pytest.mark.parametrize("scale", ["1", "2"])
def test_without_a_gpu_the_page_says_so_at_any_density(client, window, scale):
    client.pose = ""
    client.configure()
    window.environment["QT_SCALE_FACTOR"] = scale
    window.open(client.start()).await_text("No GPU was found")
    assert window.widgets()[0]["place"][2] == 1240 * int(scale)
    window.click("Tasks")
    assert window.rows("Tasks") == []


def test_the_reserve_always_holds_only_by_that_choice(client, project, window):
    def reserve():
        [gpu] = client.gpus()
        return gpu["reserve_compute_units"], gpu["reserve_is_default"]

    with InputWatcher(client):
        simulated_opencl().use(client).offer(project).task("t")
        client.configure()
        window.open(client.start()).await_limit("Nothing limits this card")

        for choice, expected, limit in [
            ("3% of the time", (1, False), "the 3% that is kept for the desktop"),
            ("Nothing", (0, False), "Nothing limits"),
            ("3% of the time, unless you are away", (1, True), "Nothing limits"),
        ]:
            window.choose("Kept for the desktop", choice)
            until(lambda expected=expected: reserve() == expected)
            window.await_limit(limit)
