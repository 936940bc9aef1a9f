"""Seeded jobs, each with an app of its own that tells what it sees and ends in its own way."""

import gzip
import random
from xml.sax.saxutils import escape

from project import md5

# What the app copies from init_data.xml. The rest differs from one client or slot to the next.
TOLD = """app_name app_version plan_class wu_name result_name authenticator user_name userid teamid
    team_name hostid ncpus gpu_type gpu_usage rsc_fpops_est rsc_fpops_bound rsc_memory_bound
    rsc_disk_bound computation_deadline checkpoint_period fraction_done_start fraction_done_end
    user_total_credit symstore app_file wu_cpu_time"""

PROLOGUE = r"""#!/bin/sh
real() {
    if head -c 11 "$1" | grep -qa '^<soft_link>'; then sed 's/<[^>]*>//g' "$1"; else echo "$1"; fi
}
see() {
    if [ ! -e "$1" ]; then echo "saw $1: absent"; return; fi
    path=$(real "$1")
    [ "$path" = "$1" ] && kind=copy || kind=link
    [ -x "$path" ] && kind="$kind, executable"
    echo "saw $1: $kind, $(md5sum <"$path")"
}
put() { head -c "$2" /dev/zero | tr '\0' "$3" >"$(real "$1")"; }
again() { [ ! -e ran ] && touch ran; }
exec >&2
for word in "$@"; do echo "saw argument: [$word]"; done | sed '/--device/{n;d}'
echo "saw priority: $(nice)"
"""

EPILOGUE = rf"""sed -En -e '/<host_info>/,/<.global_pref/d' \
    -e 's/^ *<({"|".join(TOLD.split())})>(.+)<.*/saw \1: \2/p' init_data.xml | sort
"""

FINISH = "echo 0 >boinc_finish_called"
ENDINGS = [
    *[FINISH] * 8,
    "echo 3 >boinc_finish_called; exit 3",
    "exit 1",
    "exit 195",
    "ulimit -c 0; kill -SEGV $$",
    "ulimit -c 0; kill -ABRT $$",
    f"again && exit 0; {FINISH}",
    f"again && kill -KILL $$; {FINISH}",
    f"again && kill -TERM $$; {FINISH}",
    f"again && echo 1 >boinc_temporary_exit && exit 0; {FINISH}",
]
ARGUMENTS = ["", "-a 1", "--name 'two words'", '"a b"  c', "x<y&z", "--é", "a'b c"]


class Job:
    """Only a stock client from 8.2 on knows a job's own usage, and copies inputs just once."""

    def __init__(self, seed, project, deadline, is_current):
        self.rng = rng = random.Random(seed)
        self.name = f"job{seed}"
        self.project = project
        self.xml = ""
        self.script = PROLOGUE
        self.prefix = rng.choice(["", "", "", "shared"])
        self.files = 0
        self.outputs = {}  # by name: whether it is gzipped
        self.may_delete_inputs = is_current

        library = "".join(self.library() for _ in range(rng.choice([0, 0, 1, 2])))
        inputs = "".join(self.input() for _ in range(rng.choice([0, 1, 1, 2, 3])))
        outputs = "".join(self.output() for _ in range(rng.choice([0, 1, 1, 2, 3])))
        self.script += EPILOGUE
        self.script += rng.choice(ENDINGS) + "\n"
        program = self.offer(self.script.encode(), "<executable/>", is_signed=True)

        plan_class = rng.choice(
            ["", "<plan_class>mt</plan_class>", "<plan_class>sse2</plan_class>"]
        )
        version = f"""<platform>x86_64-pc-linux-gnu</platform>
            <version_num>{rng.choice([1, 100, 712])}</version_num>{plan_class}"""
        job_usage = self.usage() + rng.choice(["", "<plan_class>own</plan_class>"])
        has_job_usage = rng.random() < 0.3 and is_current
        self.xml += f"""<app><name>{self.name}_app</name></app>
            <app_version><app_name>{self.name}_app</app_name>{version}{self.usage()}
              <api_version>{rng.choice(["6.12.0", "7.4.0", "7.20.5"])}</api_version>
              {f"<file_prefix>{self.prefix}</file_prefix>" * bool(self.prefix)}
              {rng.choice(["", "", "<is_wrapper/>"])}
              <file_ref><file_name>{program}</file_name><main_program/></file_ref>{library}
            </app_version>
            <workunit><name>{self.name}_wu</name><app_name>{self.name}_app</app_name>
              <command_line>{escape(rng.choice(ARGUMENTS))}</command_line>
              <rsc_fpops_est>1e9</rsc_fpops_est><rsc_fpops_bound>1e15</rsc_fpops_bound>
              <rsc_memory_bound>{rng.choice([1e6, 5e7])}</rsc_memory_bound>
              <rsc_disk_bound>1e8</rsc_disk_bound>{inputs}{job_usage * has_job_usage}
            </workunit>
            <result><name>{self.name}</name><wu_name>{self.name}_wu</wu_name>{version}
              <report_deadline>{deadline}</report_deadline>{outputs}
              {rng.choice(["", "<report_immediately/>"])}
            </result>
            """

    def usage(self):
        rng = self.rng
        xml = f"<avg_ncpus>{rng.choice([0.1, 0.5, 1, 1, 2])}</avg_ncpus><flops>1e9</flops>"
        if rng.random() < 0.25:
            count = rng.choice([1, 0.5, 0.25])
            xml += f"<coproc><type>ATI</type><count>{count}</count></coproc>"
        return xml + rng.choice(["", "<cmdline>--threads 2</cmdline>", "<cmdline>-q</cmdline>"])

    def new_name(self, suffixes=("",)):
        self.files += 1
        return f"{self.name}_{self.files}{self.rng.choice(suffixes)}"

    def offer(self, content, flags, is_signed=False, may_fail=False):
        """Describes a download in one of the ways that servers do, and gives its name."""
        rng, project = self.rng, self.project
        name = self.new_name(["", "", ".dat", ".gzb", ".gz", ".tgz"] if not is_signed else [""])
        path = rng.choice(["", "", "a b/", "3f/"]) + name
        way = rng.choice(["url", "url", "download_url", "gzipped_url", "encoded", "mirror"])
        tag = way if way.endswith("url") else "url"
        served = gzip.compress(content, mtime=0) if way in ("gzipped_url", "encoded") else content
        if way == "encoded":
            project.encoded.add(path)
            content = served if name.endswith(("gz", "tgz")) else content
        project.files[path] = served
        urls = f"<url>{project.url}gone</url>" * (way == "mirror")
        urls += f"<{tag}>{project.url}{path}{rng.choice(['', '', '?a=1&amp;b=2'])}</{tag}>"
        checksum = md5(content)
        if may_fail and way in ("url", "download_url") and rng.random() < 0.08:
            if rng.random() < 0.5:
                del project.files[path]
            else:
                checksum = md5(b"other")
        proof = f"<md5_cksum>{checksum}</md5_cksum>"
        if is_signed:
            proof = f"<file_signature>\n{project.key.sign(content)}\n</file_signature>"
        self.xml += f"""<file_info><name>{name}</name>{urls}{flags}
            <nbytes>{len(content)}</nbytes>{proof}</file_info>
            """
        return name

    def reference(self, name, prefix, more=""):
        """Gives the <file_ref>, and where the app finds the file."""
        open_name = self.rng.choice(["f", "f", "two words ", "sub/f"]) + str(self.files)
        copy = self.rng.choice(["", "<copy_file/>"])
        xml = f"<file_name>{name}</file_name><open_name>{open_name}</open_name>{copy}{more}"
        return f"<file_ref>{xml}</file_ref>", "/".join(filter(None, [prefix, open_name])), copy

    def content(self):
        return self.rng.randbytes(self.rng.choice([1, 100, 20_000]))

    def library(self):
        name = self.offer(self.content(), self.rng.choice(["", "<executable/>"]), is_signed=True)
        xml, path, _ = self.reference(name, "")
        self.script += f"see '{path}'\n"
        return xml

    def input(self):
        flags = self.rng.choice(["", "", "<executable/>", "<sticky/>", "<no_delete/>"])
        xml, path, copy = self.reference(
            self.offer(self.content(), flags, may_fail=True), self.prefix
        )
        self.script += f"see '{path}'\n"
        if copy and self.rng.random() < 0.3 and self.may_delete_inputs:
            self.script += f"rm -f '{path}'\n"
        return xml

    def output(self):
        rng = self.rng
        name = self.new_name()
        url = f"{self.project.url}file_upload_handler"
        old_tags = rng.choice(["", "<generated_locally/><upload_when_present/>"])
        tag = rng.choice(["url", "upload_url"])
        self.outputs[name] = rng.random() < 0.3
        self.xml += f"""<file_info><name>{name}</name><{tag}>{url}</{tag}>{old_tags}
            <max_nbytes>30000</max_nbytes>{"<gzip_when_done/>" * self.outputs[name]}</file_info>
            """
        optional = rng.choice(["", "", "<optional/>"])
        xml, path, _ = self.reference(
            name, self.prefix, optional + rng.choice(["", "<no_validate/>"])
        )
        size = rng.choice(
            [0, 10, 10, 10, 10, 20_000, 20_000, 20_000, 40_000, None, *[None] * 3 * bool(optional)]
        )
        if size is not None:
            self.script += f"mkdir -p \"$(dirname '{path}')\"\n"
            self.script += f"put '{path}' {size} {rng.choice('abc')} 2>/dev/null\n"
        return xml


def offer_jobs(project, seeds, deadline, is_current):
    jobs = [Job(seed, project, deadline, is_current) for seed in seeds]
    project.say("".join(job.xml for job in jobs).replace("><", ">\n<"))
    return jobs
