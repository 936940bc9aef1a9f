"""The same seeded jobs go to stock BOINC and to Divvy. What the server and the apps see must agree,
but for the differences in docs/protocol.md.

DIVVY_SEEDS is the number of jobs, and DIVVY_STOCK_CLIENT another client than Debian's.
"""

import difflib
import functools
import gzip
import os
import re
import shutil
import subprocess
import time

import pytest
from random_jobs import offer_jobs

from project import Project, md5
from stock import BOINC
from waiting import until

pytestmark = pytest.mark.parallel_transfers

SEEDS = range(int(os.environ.get("DIVVY_SEEDS", "48")))
AT_A_TIME = 100
OPTIONS = """<ncpus>32</ncpus><max_file_xfers>32</max_file_xfers>
    <max_file_xfers_per_project>32</max_file_xfers_per_project>
    <coproc><type>ATI</type><count>8</count><device_nums>0 1 2 3 4 5 6 7</device_nums></coproc>"""
ACCOUNT = """<userid>5</userid><teamid>6</teamid><team_name>A team</team_name>
    <user_total_credit>12.5</user_total_credit><symstore>https://symbols.example/</symstore>"""
REPORTED = ["exit_status", "state", "platform", "version_num", "plan_class", "app_version_num"]


@functools.cache
def is_stock_current():
    """Debian's 7.20 does not tell an app its plan class, and labels its posts as forms."""
    return subprocess.check_output([BOINC, "--version"], text=True) >= "8.2"


def number_or_text(text):
    try:
        return float(text)
    except ValueError:
        return text


def seen_of(job, project):
    """As lines, of which a difference is easily shown."""
    results = (each for request in project.requests for each in request.iterfind("result"))
    result = next(each for each in results if each.findtext("name") == job.name)
    seen = [f"{name}: {result.findtext(name)}" for name in REPORTED]
    errors = "".join(result.find("stderr_out").itertext())
    for name, text in re.findall(r"^saw (.*?): (.*)$", errors, re.M):
        # Stock BOINC writes each byte above 127 as an entity.
        text = re.sub(r"(&#\d+;)+|[^ -~]+", "?", text)
        if name != "plan_class" or is_stock_current():
            seen.append(f"the app saw {name}: {number_or_text(text)}")
    if (result.findtext("exit_status"), result.findtext("state")) != ("0", "5"):
        return seen
    seen += [f"listed {file.findtext('name')}" for file in result.iterfind("file_info")]
    for name, is_packed in job.outputs.items():
        if (upload := project.uploads.get(name)) is not None:
            seen.append(f"uploaded {name}: {md5(gzip.decompress(upload) if is_packed else upload)}")
    return seen


def run_jobs(client, key, seeds, deadline):
    project = Project("alpha", key)
    schedule = project.schedule

    def with_account(body):
        project.say(ACCOUNT)
        return schedule(body)

    project.schedule = with_account
    jobs = offer_jobs(project, seeds, deadline, is_stock_current())
    shutil.rmtree(client.dir)
    client.write(
        "cc_config.xml", f"<cc_config><options>{OPTIONS}{client.quick_start}</options></cc_config>"
    )
    client.prefer(suspend_cpu_usage=0, run_gpu_if_user_active=1, work_buf_min_days=0.5)
    client.attach(project)
    client.start()

    def are_all_reported():
        # These spare stock BOINC the waits between its plans, its retries and its reports.
        client.rpc("<read_global_prefs_override/>")
        client.rpc("<network_available/>")
        states = [
            result.find("ready_to_report") for result in client.rpc("<get_results/>").iter("result")
        ]
        if states and None not in states:
            client.tell("project_update", project)
        time.sleep(0.5)
        return len({report["name"] for report in project.reports}) == len(jobs)

    try:
        until(are_all_reported, 300)
    finally:
        client.close()
        project.close()
    posts = sorted(project.posts) if is_stock_current() else []
    posted = [project.headers[path]["Content-Type"] for path in posts]
    sticky = sorted(file.findtext("name") for file in project.requests[-1].iterfind("file_info"))
    return {job.name: seen_of(job, project) for job in jobs} | {"types": posted, "sticky": sticky}


def test_servers_and_apps_see_the_same_of_both_clients(stock, client, key):
    deadline = int(time.time()) + 1_000_000
    differences = []
    outcomes = set()
    for first in SEEDS[::AT_A_TIME]:
        seeds = SEEDS[first : first + AT_A_TIME]
        theirs, ours = (run_jobs(each, key, seeds, deadline) for each in (stock, client))
        # Now and then stock BOINC starts an app once too often, or while its file is still open.
        # So it gets a second try, and Divvy none.
        if again := [seed for seed in seeds if theirs[f"job{seed}"] != ours[f"job{seed}"]]:
            print("stock BOINC runs these again:", again)
            second = run_jobs(stock, key, again, deadline)
            theirs |= {f"job{seed}": second[f"job{seed}"] for seed in again}
        differences += [
            f"{name}: {line}"
            for name in theirs
            for line in difflib.ndiff(theirs[name], ours[name])
            if line[0] in "+-"
        ]
        outcomes |= {ours[f"job{seed}"][0] for seed in seeds}

    assert not differences, "\n".join(differences)
    assert {f"exit_status: {status}" for status in (0, 1, 11)} <= outcomes
