"""BOINC's own wrapper in the sandbox. WRAPPER names the program, built from upstream's source."""

import io
import os
import zipfile
from pathlib import Path

import pytest

from client import OPENCL_LOAD
from waiting import until

pytestmark = pytest.mark.skipif("WRAPPER" not in os.environ, reason="WRAPPER is not set")

# With a <setenv>, the wrapper gives a job no other variable.
JOB = """<job_desc>
<unzip_input><zipfilename>tools.zip</zipfilename></unzip_input>
<task><application>/bin/sh</application><command_line>tools/first</command_line>
  <stdin_filename>in</stdin_filename><stdout_filename>answer.txt</stdout_filename></task>
<task><application>worker</application><command_line>seconds=3</command_line>
  <setenv>OCL_ICD_VENDORS=pocl.icd</setenv><setenv>PATH=/usr/bin</setenv></task>
<zip_output><zipfilename>out</zipfilename><filename>answer.*</filename></zip_output>
</job_desc>
"""


def test_it_unpacks_runs_its_jobs_under_the_gate_and_packs_their_output(client, project):
    with zipfile.ZipFile(tools := io.BytesIO(), "w") as archive:
        archive.writestr("tools/first", "cat; stat -c ' %a' $0; cat ../../cc_config.xml 2>&1; :")
        archive.writestr(zipfile.ZipInfo("tools/old", (2001, 2, 3, 4, 5, 6)), "")
    project.app(Path(os.environ["WRAPPER"]), gpus=1).task("t", output="")
    refs = ""
    files = {
        "job.xml": JOB.encode(),
        "tools.zip": tools.getvalue(),
        "worker": OPENCL_LOAD.read_bytes(),
    }
    for name, content in files.items():
        signature = f"<file_signature>\n{project.key.sign(content)}\n</file_signature>"
        project.offer_file(f"1_{name}", content, f"<executable/>{signature}")
        refs += f"<file_ref><file_name>1_{name}</file_name><open_name>{name}</open_name></file_ref>"
    project.change_offer("</app_version>", f"<is_wrapper/>{refs}</app_version>")
    client.limit(50)
    client.start()

    client.pid("t", "1_worker")
    unpacked_at = (client.slot("t") / "tools/old").stat().st_mtime
    # Wrappers that unpack with libzip never set a file's time, and the older ones do.
    if b"zip_fopen_index" not in Path(os.environ["WRAPPER"]).read_bytes():
        assert unpacked_at == pytest.approx(981173106, abs=86400)
    until(lambda: client.enforcement() == "time_gate", 30)
    assert list(client.folder_of(project).glob(".cache/pocl/**/*.so"))
    report = project.report("t")
    assert report["exit_status"] == "0", report["stderr_out"]
    answer = zipfile.ZipFile(io.BytesIO(project.uploads["t_out"])).read("answer.txt").decode()
    assert answer == "question 600\ncat: ../../cc_config.xml: Permission denied\n"
