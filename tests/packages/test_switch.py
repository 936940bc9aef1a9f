"""divvy-switch, between Debian's boinc-client and divvy.service."""

import re

import pytest

from client import FINISH, TEST_APP
from waiting import until

BOUNDS = (
    "<rsc_fpops_bound>1e16</rsc_fpops_bound><rsc_memory_bound>1e7</rsc_memory_bound>"
    "<rsc_disk_bound>1e8</rsc_disk_bound>"
)
CONFIG = """<cc_config><!-- mine -->
<options><report_results_immediately>1</report_results_immediately>
<dont_contact_ref_site>1</dont_contact_ref_site><skip_cpu_benchmarks>1</skip_cpu_benchmarks></options>
</cc_config>"""
PREFERENCES = """<global_preferences>
<disk_interval>1</disk_interval><suspend_cpu_usage>0</suspend_cpu_usage>
<run_if_user_active>1</run_if_user_active><disk_min_free_gb>0.01</disk_min_free_gb>
</global_preferences>"""


def await_client(machine, version):
    until(lambda: version in machine.attempt("boinccmd --client_version").stdout)


@pytest.fixture
def both(machine):
    """BOINC runs, the user "member" may control it, and Divvy is installed after it."""
    machine.run("apt-get install --yes --no-install-recommends boinc-client; adduser member boinc")
    machine.path("/etc/boinc-client/cc_config.xml").write_text(CONFIG)
    machine.path("/etc/boinc-client/global_prefs_override.xml").write_text(PREFERENCES)
    machine.path("/etc/boinc-client/gui_rpc_auth.cfg").write_text("sesame\n")
    machine.run("systemctl restart boinc-client")
    await_client(machine, "7.20")
    until(machine.path("/var/lib/boinc-client/client_state.xml").exists)
    said = machine.run("apt-get install --yes --no-install-recommends /packages/*.deb")
    assert "divvy-switch from-boinc" in said
    return machine


def states(machine):
    return machine.state_of("boinc-client"), machine.state_of("divvy")


def test_a_task_goes_on_through_a_takeover_and_the_way_back(both, project):
    def await_progress(folder):
        file = both.path(f"{folder}/slots/0/checkpoint")
        until(file.exists)
        before = file.read_text()
        until(lambda: file.read_text() not in ["", before])

    project.app(TEST_APP).task("t", "work 600", workunit=BOUNDS)
    both.run(f"divvycmd --project_attach {project.url} key", "member")
    await_progress("/var/lib/boinc-client")
    assert states(both) == ("enabled active", "disabled inactive")

    both.run("divvy-switch from-boinc")
    await_progress("/var/lib/divvy")
    await_client(both, "8.2")
    assert states(both) == ("disabled inactive", "enabled active")
    assert both.run("find /var/lib/divvy/ -user boinc -o -group boinc") == ""
    both.run("divvycmd set-gpu --max 60; boinccmd --set_gpu_mode never", "member")

    both.run("apt-get reinstall --yes boinc-client /packages/divvy-client_*.deb")
    await_progress("/var/lib/divvy")
    assert states(both) == ("disabled inactive", "enabled active")

    both.run("divvy-switch to-boinc")
    await_progress("/var/lib/boinc-client")
    await_client(both, "7.20")
    assert states(both) == ("enabled active", "disabled inactive")
    assert both.run("find /var/lib/boinc/ -user divvy -o -group divvy") == ""
    assert both.path("/var/lib/boinc-client/cc_config.xml").is_symlink()
    assert re.search("mine.*<max_percent>60<", both.run("cat /etc/boinc-client/cc_*"), re.S)
    assert "never" in both.run("divvycmd --get_cc_status; boinccmd --read_cc_config", "member")

    both.run("systemctl stop boinc-client; echo 5999 >/var/lib/boinc/slots/0/checkpoint")
    both.run("divvy-switch from-boinc; apt-get purge --yes boinc-client")
    report = project.report("t")
    steps = [int(step) for step in re.findall(r"from step (\d+)", report["stderr_out"])]
    assert (report["exit_status"], len(steps), steps) == ("0", 5, sorted(set(steps)))


def test_an_empty_password_is_replaced_and_comes_back(both, project):
    file = "/etc/boinc-client/gui_rpc_auth.cfg"
    both.run(f"echo >{file}; systemctl restart boinc-client")
    before = both.run(f"stat -c '%a %U:%G' {file}; md5sum {file}")
    both.run("divvy-switch from-boinc")
    await_client(both, "8.2")

    password = both.run("cat /var/lib/divvy/gui_rpc_auth.cfg")
    assert re.fullmatch("[0-9a-f]{32}", password)
    assert not both.can("boinccmd --passwd '' --read_cc_config", "outsider")
    assert not both.can(f"cat {file}", "outsider")
    both.run("adduser outsider boinc")
    both.run(f"boinccmd --project_attach {project.url} key", "outsider")

    copies = both.run(f"grep -rl {password} /etc /var/lib/divvy /var/lib/boinc-client").split()
    assert file in copies
    project.app(f"cat {' '.join(copies)} >&2; {FINISH}").task("t", workunit=BOUNDS)
    both.run(f"boinccmd --project {project.url} update", "member")
    assert project.report("t")["stderr_out"].count("Permission denied") == len(copies)

    both.run("divvy-switch to-boinc")
    await_client(both, "7.20")
    assert both.run(f"stat -c '%a %U:%G' {file}; md5sum {file}") == before
    assert not both.can(f"grep -r {password} /etc /var/lib/boinc-client")


def test_data_behind_a_link_stays_where_it_is(both):
    both.run("systemctl stop boinc-client; mv /var/lib/boinc-client /srv/data")
    both.run("ln -s /srv/data /var/lib/boinc-client; divvy-switch from-boinc")
    both.await_log("Data directory: /srv/data")
    both.await_log("Initialization completed")
    both.run("rm /var/lib/divvy/gui_rpc_auth.cfg; systemctl restart divvy")
    both.await_log("Initialization completed", 2)
    both.run("divvycmd set-gpu --max 60", "member")

    both.run("divvy-switch to-boinc")
    await_client(both, "7.20")
    assert both.run("find /var/lib -maxdepth 1 -name 'boinc-*' -o -name 'divvy*'").split() == [
        "/var/lib/boinc-client"
    ]
    assert both.run("readlink /var/lib/boinc-client") == "/srv/data"
    both.run("boinccmd --read_cc_config", "member")


def test_a_switch_that_would_lose_something_is_refused_and_changes_nothing(both):
    def refusal(script="divvy-switch from-boinc", user="root"):
        before = states(both), both.run("stat -c '%i %U' /var/lib/boinc-client/")
        done = both.attempt(script, user)
        assert done.returncode == 1
        assert (states(both), both.run("stat -c '%i %U' /var/lib/boinc-client/")) == before
        return done.stdout

    assert "Usage" in refusal("divvy-switch sideways")
    assert "as root" in refusal("/usr/sbin/divvy-switch from-boinc", "member")
    assert "holds no client's data" in refusal("divvy-switch to-boinc")
    both.run("mkdir /var/lib/divvy; touch /var/lib/divvy/account_other.xml")
    assert "has projects of its own" in refusal()
    both.run("rm /var/lib/divvy/*; mount -t tmpfs none /var/lib/divvy")
    assert "is a mount point" in refusal()

    both.run("umount /var/lib/divvy; systemctl stop boinc-client")
    both.run("systemd-run --unit=other --uid=boinc divvy --dir /var/lib/boinc")
    await_client(both, "8.2")
    assert "a client that is no service" in refusal()
    both.run("systemctl stop other")
    both.path("/var/lib/boinc-client/client_state.xml").write_text(
        "<client_state>\n<result>\n<plan_class>vbox64_mt</plan_class>\n</result>\n</client_state>\n"
    )
    assert "let them finish first" in refusal()
