"""Each command of boinccmd does the same to both clients, and divvycmd does as boinccmd does."""

import difflib
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from backends import simulated_opencl
from client import BUILD, COPY, TEST_APP, Client, free_port
from project import md5
from stock import UPLOAD_HANDLER, Stock, suit_stock
from twins import TOOLS, run_against, run_both
from waiting import until

BOUNDS = (
    "<rsc_fpops_bound>1e16</rsc_fpops_bound><rsc_memory_bound>1e8</rsc_memory_bound>"
    "<rsc_disk_bound>2e8</rsc_disk_bound>"
)
# Stock BOINC does not find the simulated GPU, so it is told of one.
OPTIONS = "<no_priority_change/><coproc><type>ATI</type><count>1</count></coproc>"
PREFERENCES = {"suspend_cpu_usage": 0, "run_gpu_if_user_active": 1}
ABOUT_THE_USER = f"""<teamid>3</teamid><team_name>T &amp;amp; U</team_name>
<user_total_credit>1234.5</user_total_credit><user_expavg_credit>12.25</user_expavg_credit>
<host_total_credit>99</host_total_credit><host_expavg_credit>1.5</host_expavg_credit>
<cross_project_id>{md5(b"user")}</cross_project_id><external_cpid>{md5(b"id")}</external_cpid>
<gui_urls>
<gui_url><name>Forum</name><description>Q &amp; A</description><url>http://a.example/</url></gui_url>
<ifteam><gui_url><name>Team</name><description>Yours</description><url>http://b.example/</url>
</gui_url></ifteam>
</gui_urls>"""
APP_CONFIG = """<app><name>app</name><max_concurrent>1</max_concurrent><fraction_done_exact/></app>
<app><name>gpu</name><gpu_versions><gpu_usage>1</gpu_usage><cpu_usage>0.1</cpu_usage></gpu_versions>
</app><app_version><app_name>app</app_name><cmdline>--fast</cmdline></app_version>
<project_max_concurrent>5</project_max_concurrent>"""
ACCOUNT = b"<account_out>\n<authenticator>secret-key</authenticator>\n</account_out>\n"
FOR_EVER = 1000
# Exit statuses are BOINC's error numbers, modulo 256.
REFUSED, ALREADY_ATTACHED, UNAUTHORIZED, UNREADABLE = (n % 256 for n in (-1, -130, -155, -112))

# Both clients must give these values, but they are measured, or are times or ids.
MEASURED = [
    *("last RPC", "received", "report deadline", "completed time", "reported time", "PID"),
    *("estimated CPU time remaining", "elapsed task time", "current CPU time", "fraction done"),
    *("CPU time at last checkpoint", "swap size", "working set size"),
    *("estimated GFLOPS", "now", "client_start_time", "total_start_time"),
    *("on_frac", "active_frac", "gpu_active_frac", "cpu_and_network_available_frac", "free"),
    *("session_active_duration", "session_gpu_active_duration", "disk free", "Client version"),
    *("Greatest message sequence number", "CPU FP OPS", "CPU int OPS"),
]
# These depend on the moment, and may be zero.
FLEETING = [
    *("slot", "final CPU time", "time_so_far", "disk usage", "previous_uptime", "connected_frac"),
    *("total_duration", "total_active_duration", "total_gpu_active_duration"),
    *("network connection status", "bytes_xferred", "elapsed time", "final elapsed time"),
]


def comparable(output):
    """Without what two runs of one client would not have in common, such as the order of lists."""

    def masked(line):
        label, _, value = line.strip().partition(": ")
        if label in MEASURED:
            is_given = re.search("[1-9]", value) and not value.endswith(" 1970")
            return f"{label}: {'given' if is_given else value}"
        return label if label in FLEETING else line

    output = re.sub(r"(polling for reply\n)?poll status: operation in progress\n", "", output)
    # Only Divvy says where on the GPU a task runs.
    output = output.replace(" (device 0, unit 0)", "")
    output = re.sub(r"127\.0\.0\.1:\d+", "server", output)
    output = re.sub(r"in [1-9]\d* sec|\d+: \(\d\d-\w+-\d+ [\d:]+\)", "N", output)
    sections = re.split("(?m)^(?====)", "\n".join(map(masked, output.splitlines())))
    entries = (re.split(r"(?m)^\d+\) -+$|^(?=task )", section) for section in sections)
    return "\n".join(entry for each in entries for entry in sorted(map(str.strip, each)))


class Tour:
    """Takes one client, with servers of its own, through every command."""

    def __init__(self, client, leader, new_project):
        self.client, self.leader = client, leader
        self.commands = set()
        self.transcript = []
        self.alpha, self.beta, self.gamma, self.manager = (
            suit_stock(new_project(name, attached=False), ABOUT_THE_USER)
            for name in ("alpha", "beta", "gamma", "manager")
        )
        # Stock BOINC does not take the test driver's card, so both are told of one in OPTIONS.
        simulated_opencl(cards="").use(client).offer(self.alpha, TEST_APP, "gpu").app(TEST_APP)
        client.pose = ""
        client.configure("", OPTIONS + "<dont_contact_ref_site/>" * isinstance(client, Stock))
        client.prefer(**PREFERENCES)
        client.attach(self.alpha)
        client.attach(self.beta)

    def run(self, *words, status=0, is_alike=True, folder=None):
        """Gives the output. Unless told otherwise, the other client must cause the same."""
        done = run_against(self.client, self.leader, words, folder or self.client.dir)
        assert done.status == status, f"{self.client.output.stem}: {words}: {done}"
        self.commands.add(words[0])
        if is_alike:
            title = comparable(" ".join(words))
            self.transcript += [f"{title}> {line}" for line in comparable(done.output).splitlines()]
        return done.output

    def awaits(self, name, **fields):
        until(lambda: fields.items() <= self.client.task(name).items(), 30)

    def settle(self):
        def is_busy(project):
            return project.get("sched_rpc_pending", "0") != "0" or "in_progress" in str(project)

        until(lambda: not any(map(is_busy, self.client.status().values())), 30)

    def take(self):
        self.gather_work()
        self.open_an_account()
        self.look_around()
        self.use_what_boinccmd_lacks()
        self.make_mistakes()
        self.steer_tasks_and_transfers()
        self.steer_projects()
        self.change_settings()
        self.attach()
        self.use_an_account_manager()
        self.set_proxies()
        self.measure_and_quit()
        return self

    def gather_work(self):
        alpha, beta, client = self.alpha, self.beta, self.client
        alpha.task("cpu_done", workunit=BOUNDS).task("gpu_done", app="gpu", workunit=BOUNDS)
        beta.app(f"sleep 1; {COPY}").task("up", refs="<copy_file/>", workunit=BOUNDS)
        beta.task("down", workunit=BOUNDS)
        beta.faults[UPLOAD_HANDLER] = [503] * FOR_EVER
        beta.faults["down_in"] = [503] * FOR_EVER
        suit_stock(alpha, '<message priority="notice">Your driver is old</message>')
        client.start()
        until(lambda: len(alpha.reports) == 2)
        client.await_log("Temporarily failed upload of up_out")
        client.await_log("Temporarily failed download of down_in")
        assert self.run("--get_file_transfers").count("direction") == 2

        client.configure_apps(alpha, APP_CONFIG)
        assert self.run("--read_cc_config") == "retval 0\n"
        alpha.task("cpu", "hold 20 work 600", workunit=BOUNDS)
        alpha.task("gpu", "hold 20 work 600", "gpu", workunit=BOUNDS)
        self.run("--project", alpha.url, "update")
        self.awaits("cpu", active_task_state="1")
        alpha.task("next", "work 600", workunit=BOUNDS)
        self.run("--project", alpha.url, "update")
        self.awaits("next", state="2")
        for project in alpha, beta:
            self.run("--project", project.url, "nomorework")
        self.settle()

    def is_measured(self, name):
        task = self.client.task(name)
        return all(float(task[f]) > 0 for f in ("checkpoint_cpu_time", "working_set_size_smoothed"))

    def look_around(self):
        until(lambda: self.is_measured("cpu") and self.is_measured("gpu"), 30)
        assert self.run("--get_tasks").count("EXECUTING") == 2
        assert self.run("--get_old_tasks").count("exit status: 0") == 2
        assert self.run("--get_project_status").count("GUI URL:") == 4
        assert self.run("--get_simple_gui_info").count("WU name") == 2
        assert self.run("--get_state").count("WU name") == 5
        assert "<cmdline>--fast</cmdline>" in self.run("--get_app_config", self.alpha.url)
        assert "Your driver is old" in self.run("--get_notices")
        assert self.run("--get_notices", "1000", is_alike=False) == ""
        # Midnight may have passed for one client only.
        days = self.run("--get_daily_xfer_history", is_alike=False)
        assert re.search(r"(?m)^\d\d-\w+-20\d\d: [1-9]\d* bytes uploaded, [1-9]\d* bytes", days)
        assert self.run("--get_disk_usage").count("master URL") == 2
        assert "#CPUS" in self.run("--get_host_info")
        assert self.run("--get_cc_status").count("not suspended") == 3
        assert self.run("--client_version").startswith("Client version: ")

        count = int(self.run("--get_message_count").split()[-1])
        messages = self.run("--get_messages", is_alike=False)
        assert re.search(r"(?m)^\d+: [\w :-]+ \(low\) \[alpha\] Starting task cpu$", messages)
        assert messages.startswith("1: ")
        assert self.run("--get_messages", str(count - 1), is_alike=False).startswith(f"{count}: ")

    def use_what_boinccmd_lacks(self):
        divvycmd = self.client.divvycmd
        assert sorted(divvycmd("--get_project_urls").split()) == sorted(self.client.status())
        lines = divvycmd("--get_task_summary").splitlines()
        assert re.fullmatch(
            "Project +% Done +Elapsed +Deadline +Status +Procs +WU name +", lines[0]
        )
        assert {len(line) for line in lines} == {len(lines[0])}
        running = r"alpha +\d+\.\d\d% +00:0\d:\d\d +\d\d-\w+-\d+ [\d:]+ +executing +1 CPU +cpu_wu +"
        assert any(re.fullmatch(running, line) for line in lines), lines
        assert "next_wu  ---     alpha    \n" in divvycmd("--get_task_summary", "wcp")
        assert self.client.run_tool(TOOLS["divvycmd"], "--get_task_summary", "x").returncode == 1

        assert "--fast" in divvycmd("--get_app_config", "Alpha")
        divvycmd("--task", "ALPHA", "next", "suspend")
        assert "suspended_via_gui" in self.client.task("next")
        divvycmd("--task", "alpha", "next", "resume")
        divvycmd("--project", "Beta", "allowmorework")
        assert "dont_request_more_work" not in self.client.status()[self.beta.url]
        divvycmd("--project", self.beta.url.removeprefix("http://"), "nomorework")
        for *words, meant in ("alpa", "update", "alpha"), ("beta", "suspnd", "suspend"):
            done = self.client.run_tool(TOOLS["divvycmd"], "--project", *words)
            assert f"did you mean {meant}?" in done.stderr

    def make_mistakes(self):
        url, unknown = self.alpha.url, self.gamma.url
        self.run("--passwd", "wrong", "--get_tasks", status=1)
        self.run("--project", unknown, "update", status=REFUSED)
        self.run("--task", unknown, "cpu", "suspend", status=REFUSED)
        self.run("--task", url, "unknown", "suspend", status=REFUSED)
        self.run("--file_transfer", url, "unknown", "retry", status=REFUSED)
        self.run("--file_transfer", url, "app", "retry", status=REFUSED)
        self.run("--get_app_config", unknown, status=REFUSED)
        self.run("--get_app_config", self.beta.url, status=REFUSED)
        self.run("--project_attach", url, "secret-key", status=ALREADY_ATTACHED)
        self.run("--project_attach", unknown, "", status=UNAUTHORIZED)
        self.run("--acct_mgr", "sync")
        for words in ["--task", url, "cpu"], ["--project", url], ["--set_run_mode"], ["--acct_mgr"]:
            self.run(*words, "dance")

        elsewhere = {"folder": self.client.dir.parent}
        assert "cpu_wu" in self.run("--get_tasks", is_alike=False, **elsewhere)
        self.run("--task", url, "cpu", "abort", status=UNAUTHORIZED, **elsewhere)
        self.run("--read_cc_config", status=UNAUTHORIZED, **elsewhere)
        self.run("--lookup_account", unknown, "a@b.example", "pw", status=UNAUTHORIZED, **elsewhere)
        self.run("--get_proxy_settings", status=UNREADABLE, **elsewhere)
        self.run("--acct_mgr", "info", status=UNREADABLE, **elsewhere)
        assert self.run("--get_notices", **elsewhere) == ""
        assert self.client.task("cpu")["active_task_state"] == "1"

    def steer_tasks_and_transfers(self):
        alpha, beta = self.alpha, self.beta
        self.run("--task", alpha.url, "cpu", "suspend")
        self.awaits("next", active_task_state="1")
        assert "suspended via GUI: yes" in self.run("--get_tasks", is_alike=False)
        self.run("--task", alpha.url, "cpu", "resume")
        self.run("--task", alpha.url, "next", "abort")
        self.awaits("cpu", active_task_state="1")

        self.run("--file_transfer", beta.url, "down_in", "abort")
        tries = beta.hits[UPLOAD_HANDLER]
        self.run("--network_available")
        until(lambda: beta.hits[UPLOAD_HANDLER] > tries, 30)
        self.client.await_log("Temporarily failed upload of up_out", tries + 1)
        beta.faults[UPLOAD_HANDLER] = []
        self.run("--file_transfer", beta.url, "up_out", "retry")
        self.client.await_log("Finished upload of up_out")
        for project in alpha, beta:
            self.run("--project", project.url, "update")
        reports = [alpha.report("next"), beta.report("down"), beta.report("up")]
        assert [each["exit_status"] for each in reports] == ["203", "-186", "0"]
        self.settle()
        self.run("--get_old_tasks")

    def steer_projects(self):
        url = self.alpha.url
        for operation, field, is_set in [
            ("suspend", "suspended_via_gui", True),
            ("allowmorework", "dont_request_more_work", False),
            ("detach_when_done", "detach_when_done", True),
            ("dont_detach_when_done", "detach_when_done", False),
            ("nomorework", "dont_request_more_work", True),
            ("resume", "suspended_via_gui", False),
        ]:
            self.run("--project", url.rstrip("/"), operation)
            assert (field in self.client.status()[url]) == is_set, operation
        self.settle()
        self.run("--project", url, "reset")
        until(lambda: not self.client.task("cpu") and not self.client.task("gpu"), 30)
        self.run("--project", self.beta.url, "detach")
        until(lambda: list(self.client.status()) == [url], 30)
        self.settle()
        self.run("--get_simple_gui_info")

    def change_settings(self):
        self.set_modes(run=["always"], gpu=["never"], network=["never", "3600"], suspended="-GN")
        self.set_modes(run=["never", "3600"], network=["always"], suspended="CG-")

        self.client.prefer(**PREFERENCES, max_ncpus_pct=12.5)
        self.run("--read_global_prefs_override")
        working = self.client.rpc("<get_global_prefs_working/>")
        assert float(working.findtext(".//max_ncpus_pct")) == 12.5
        self.run("--reset_host_info")
        self.run("--set_host_info", "Model T")
        assert self.client.rpc("<get_host_info/>").findtext(".//product_name") == "Model T"

        self.set_modes(run=["auto"], gpu=["auto"], network=["auto"], suspended="---")

    def set_modes(self, suspended, **modes):
        """`suspended` has a letter for each of CPUs, GPUs and network that is to be so."""

        def status():
            output = self.run("--get_cc_status", is_alike=False)
            return [not word for word in re.findall(r"(not )?suspended", output)]

        for kind, words in modes.items():
            self.run(f"--set_{kind}_mode", *words)
        until(lambda: status() == [letter != "-" for letter in suspended], 30)
        self.run("--get_cc_status")

    def open_an_account(self):
        gamma = self.gamma
        gamma.files["get_project_config.php"] = (
            b"<project_config>\n<name>Gamma</name>\n<uses_username/>\n</project_config>\n"
        )
        gamma.files["create_account.php"] = gamma.files["lookup_account.php"] = ACCOUNT
        gamma.faults["lookup_account.php"] = [b"<error>\n<error_num>-206</error_num>\n</error>\n"]
        login = gamma.url, "Me@a.example", "pass word"
        assert "name: Gamma" in self.run("--get_project_config", gamma.url)
        assert "key: secret-key" in self.run("--create_account", *login, "My name")
        assert gamma.queries["create_account.php"]["user_name"] == "My name"
        assert "bad password" in self.run("--lookup_account", *login)
        assert "key: secret-key" in self.run("--lookup_account", *login)
        assert gamma.queries["lookup_account.php"]["passwd_hash"] == md5(b"pass wordme@a.example")

    def attach(self):
        gamma = self.gamma
        self.run("--project_attach", gamma.url, "secret-key")
        assert until(lambda: gamma.requests, 30)[0].findtext("authenticator") == "secret-key"

    def use_an_account_manager(self):
        manager = self.manager
        manager.files["rpc.php"] = (
            f"<acct_mgr_reply>\n<name>Manager</name>\n"
            f"<signing_key>\n{manager.key.public}\n</signing_key>\n</acct_mgr_reply>\n"
        ).encode()
        for join, leave in [
            (["--acct_mgr", "attach"], ["--acct_mgr", "detach"]),
            (["--join_acct_mgr"], ["--quit_acct_mgr"]),
        ]:
            self.settle()
            self.run(*join, manager.url, "Me", "pw")
            assert md5(b"pwme").encode() in manager.posts.pop("rpc.php")
            assert manager.url in self.run("--acct_mgr", "info")
            if "attach" in join:
                self.run("--acct_mgr", "sync")
                assert manager.posts.pop("rpc.php")
            self.run(*leave)
            assert manager.url not in self.run("--acct_mgr", "info")

    def set_proxies(self):
        """Comes after all traffic, as stock BOINC goes on using a proxy that was removed."""
        proxies = ["127.0.0.1", "3128", "me", "pw", "127.0.0.2", "1080", "you", "pw2", "a.example"]
        self.run("--set_proxy_settings", *proxies)
        assert "SOCKS server port: 1080" in self.run("--get_proxy_settings")
        self.run("--set_proxy_settings", *[""] * 9)
        assert "HTTP server name: \n" in self.run("--get_proxy_settings")

    def measure_and_quit(self):
        self.run("--run_benchmarks")
        self.client.await_log("Running CPU benchmarks")
        self.run("--quit")
        assert self.client.process.wait(30) == 0


@pytest.fixture(autouse=True)
def _needs_boinccmd():
    if not TOOLS["boinccmd"].exists():
        pytest.skip("Debian's boinccmd is not unpacked; scripts/test does that")


@pytest.fixture
def divvy(own_network, tmp_path, environment):
    """In a directory of its own, so that it can run beside the stock client."""
    client = Client(tmp_path / "divvy", environment)
    client.port = 31417
    yield client
    try:
        client.close()
    finally:
        print(client.log)


@pytest.fixture
def stock(stock):
    """At its own pace, it would spend minutes waiting for its timers."""
    stock.environment["LD_PRELOAD"] = "libfast-clock.so"
    stock.environment["LD_LIBRARY_PATH"] += f":{BUILD / 'tests'}"
    stock.port = 31416
    return stock


def listed_commands():
    usage = subprocess.run([TOOLS["boinccmd"], "--help"], capture_output=True, text=True).stderr
    return {line.split()[0] for line in usage.splitlines() if re.match(r" --(?!.*Macintosh)", line)}


@pytest.mark.parametrize("leader", TOOLS)
def test_every_command_shows_and_does_the_same_with_both_clients(stock, divvy, new_project, leader):
    tours = [Tour(client, leader, new_project) for client in (stock, divvy)]
    with ThreadPoolExecutor() as pool:
        theirs, ours = pool.map(Tour.take, tours)

    assert {"--get_tasks", "--quit"} < listed_commands() <= ours.commands
    differences = difflib.unified_diff(theirs.transcript, ours.transcript, "stock", "Divvy", n=0)
    text = "\n".join(line for line in differences if not line.startswith("@@"))
    assert not text, text


def canned(*replies):
    """A client that gives these replies, and then hangs up."""
    rest = [
        f"<boinc_gui_rpc_reply>\n{each}\n</boinc_gui_rpc_reply>\n\3".encode() for each in replies
    ]
    return lambda _: rest.pop(0) if rest else None


def test_gpus_of_each_maker_are_shown_alike(tmp_path):
    shared = """<name>Card</name><have_opencl>1</have_opencl><peak_flops>9.1e12</peak_flops>
        <coproc_opencl><name>CL card</name><global_mem_size>8589934592</global_mem_size>
        <opencl_device_version>OpenCL 3.0 </opencl_device_version>
        <opencl_driver_version>535.1</opencl_driver_version></coproc_opencl>"""
    host = f"""<host_info>\n<p_ncpus>4</p_ncpus><coprocs>
        <coproc_cuda><count>2</count>{shared}<drvVersion>53501</drvVersion>
        <cudaVersion>12020</cudaVersion><totalGlobalMem>8e9</totalGlobalMem>
        <available_ram>7e9</available_ram><major>8</major><minor>6</minor></coproc_cuda>
        <coproc_ati><count>1</count>{shared}<localRAM>4096</localRAM></coproc_ati>
        <coproc_intel_gpu><count>1</count>{shared}</coproc_intel_gpu></coprocs></host_info>"""

    assert run_both(["--get_host_info"], canned(host), tmp_path).output.count("OpenCL: ") == 3


def test_tasks_in_every_state_are_shown_alike(tmp_path):
    tasks = "".join(
        f"""<result>\n<name>caf&#195;&#169; {n}</name><state>{n}</state><signal>{n}</signal>
        <final_cpu_time>5</final_cpu_time><ready_to_report/><active_task>
        <active_task_state>{n}</active_task_state><scheduler_state>{n % 4}</scheduler_state>
        <current_cpu_time>3</current_cpu_time><bytes_sent>{n // 2}</bytes_sent></active_task>
        </result>\n"""
        for n in range(12)
    )
    done = run_both(["--get_tasks"], canned(f"<results>\n{tasks}</results>"), tmp_path)
    assert done.output.count("name: café") == 12


@pytest.mark.parametrize(
    "words",
    [
        *(["--get_state"], ["--get_host_info"], ["--get_tasks"], ["--get_cc_status"]),
        *(["--get_disk_usage"], ["--get_message_count"], ["--get_messages"], ["--quit"]),
        *(["--network_available"], ["--get_app_config", "http://a.example/"]),
    ],
    ids=lambda words: words[0],
)
def test_a_client_that_refuses_or_hangs_up_is_taken_alike(words, tmp_path):
    assert run_both(words, canned("<unauthorized/>"), tmp_path).status != 1
    assert run_both(words, canned(), tmp_path).status == -102 % 256


def test_a_servers_errors_are_worded_alike(tmp_path):
    words = ["--lookup_account", "http://a.example/", "me", "pw"]
    for number in -1, -107, -113, -136, -138, -161, -183, -184, -188, -205, -207, -208, -224, -242:
        replies = canned("<success/>", f"<error><error_num>{number}</error_num></error>")
        assert "poll status: " in run_both(words, replies, tmp_path).output


def test_an_account_managers_messages_are_shown_alike(tmp_path):
    answer = "<acct_mgr_rpc_reply><message>One</message><message>Two</message></acct_mgr_rpc_reply>"
    done = run_both(["--acct_mgr", "sync"], canned("<success/>", answer), tmp_path)
    assert done.output.endswith("One\nTwo\n")


def test_a_name_that_two_projects_have_means_neither(client, new_project):
    urls = {new_project("twin").url for _ in range(2)}
    client.start().await_log("[twin] Scheduler request completed", 2)

    done = client.run_tool(TOOLS["divvycmd"], "--project", "twin", "detach")
    assert done.returncode == REFUSED
    assert all(url in done.stderr for url in urls)
    assert set(client.status()) == urls


@pytest.mark.parametrize("tool", TOOLS)
def test_a_command_that_cannot_be_sent_prints_nothing_and_exits_with_1(client, tool):
    client.start()
    url = "http://a.example/"
    for words in [
        *(["--task", url, "t"], ["--project", url], ["--file_transfer", url], ["--set_gpu_mode"]),
        *(["--acct_mgr"], ["--acct_mgr", "attach", url, "me"], ["--set_proxy_settings", "a", "1"]),
        *(["--get_app_config"], ["--create_account", url, "me", "pw"], ["--get_taks"]),
    ]:
        done = client.run_tool(TOOLS[tool], *words)
        assert (done.returncode, done.stdout, bool(done.stderr)) == (1, "", True), words

    client.port = free_port()
    done = client.run_tool(TOOLS[tool], "--get_tasks")
    assert (done.returncode, done.stdout, "connect" in done.stderr) == (1, "", True)
