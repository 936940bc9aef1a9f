"""A data directory with a long queue, for Divvy and stock BOINC alike."""

import shutil
import time

from client import BUILD, folder_name
from project import md5

NAP = BUILD / "tests/nap"
APP = """<app>
    <name>nap</name>
</app>
<file_info>
    <name>nap</name>
    <status>1</status>
    <executable/>
</file_info>
<app_version>
    <app_name>nap</app_name>
    <version_num>100</version_num>
    <api_version>7.20.5</api_version>
    <avg_ncpus>1</avg_ncpus>
    <flops>1e9</flops>
    <file_ref>
        <file_name>nap</file_name>
        <main_program/>
    </file_ref>
</app_version>
"""
TASK = """<workunit>
    <name>{name}</name>
    <app_name>nap</app_name>
    <version_num>100</version_num>
    <rsc_fpops_est>1000000000.000000</rsc_fpops_est>
    <rsc_fpops_bound>1000000000000000.000000</rsc_fpops_bound>
    <rsc_memory_bound>10000000.000000</rsc_memory_bound>
    <rsc_disk_bound>100000000.000000</rsc_disk_bound>
    <command_line>{arguments}</command_line>
</workunit>
<result>
    <name>{name}_1</name>
    <final_cpu_time>0.000000</final_cpu_time>
    <final_elapsed_time>0.000000</final_elapsed_time>
    <exit_status>0</exit_status>
    <state>{state}</state>
    <platform>x86_64-pc-linux-gnu</platform>
    <version_num>100</version_num>
    <wu_name>{name}</wu_name>
    <report_deadline>{deadline:f}</report_deadline>
    <received_time>{now:f}</received_time>{output}
</result>
"""
OUTPUT = """<file><name>{name}</name><nbytes>{size}</nbytes><max_nbytes>1e6</max_nbytes>
<md5_cksum>{md5}</md5_cksum><status>1</status><upload_url>{url}upload</upload_url></file>
"""
READY, UPLOADING = 2, 4


def write_queue(client, project, count, arguments, uploads=0):
    """`count` tasks of tests/bench/nap.c, and `uploads` finished ones with 1 kB each to send."""
    client.attach(project)
    folder = client.folder_of(project)
    client.write(
        f"projects/{folder_name(project.url)}/app_info.xml", f"<app_info>\n{APP}</app_info>"
    )
    shutil.copy(NAP, folder)
    times = {"now": time.time(), "deadline": time.time() + 1e7, "arguments": arguments}
    records = [
        TASK.format(name=f"search_{number:06}_of_a_usual_length", state=READY, output="", **times)
        for number in range(count)
    ]
    answer = b"a" * 1000
    for name in (f"done_{number:06}" for number in range(uploads)):
        (folder / name).write_bytes(answer)
        output = f"<file_ref><file_name>{name}</file_name><open_name>out</open_name></file_ref>"
        records.append(OUTPUT.format(name=name, size=len(answer), md5=md5(answer), url=project.url))
        records.append(TASK.format(name=name, state=UPLOADING, output=output, **times))
    client.write(
        "client_state.xml",
        f"""<client_state>
<project>
    <master_url>{project.url}</master_url>
    <project_name>{project.name}</project_name>
    <hostid>7</hostid>
    <scheduler_url>{project.url}cgi</scheduler_url>
    <dont_request_more_work/>
    <anonymous_platform/>
</project>
{APP}{"".join(records)}<user_network_request>{2 if uploads else 3}</user_network_request>
</client_state>
""",
    )
