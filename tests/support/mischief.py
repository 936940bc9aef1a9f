"""A project whose server and apps misbehave in every known way, in a seeded order."""

import gzip
import random
import re
from functools import cache

from client import FINISH, folder_name
from project import Project

MEBIBYTE = 1 << 20
SUCCEED = f"cp in out; {FINISH}"
ONE_SECOND = "<rsc_fpops_est>1e9</rsc_fpops_est>"
# Each is the text of a shell script. OTHER stands for a healthy project's folder name.
APPS = {
    "exits_127": "echo 'no such library' >&2; exit 127",
    "is_killed": "kill -KILL $$",
    "crashes": "kill -SEGV $$",
    "kills_its_keeper": "kill -KILL $PPID; sleep 1",
    "never_finishes": "exit 0",
    "hangs": "trap '' TERM; sleep 600",
    "lingers": f"{SUCCEED}; sleep 1",
    "leaves_children": f"for i in 1 2 3 4 5 6 7 8; do setsid sleep 600 & done; {SUCCEED}",
    "fills_the_disk": "cat /dev/zero > filler; sleep 1",
    "has_no_output": FINISH,
    "has_a_huge_output": f"head -c 20000000 /dev/zero > out; {FINISH}",
    "floods_stderr": "head -c 30000000 /dev/zero >&2;"
    f" printf '\\3\\351]]></stderr_out></client_state>\\n<project>\\n' >&2; {SUCCEED}",
    "litters": f"mkdir -p a/b; touch a/b/c; chmod 0 a/b a; mkfifo pipe stderr.txt.new; {SUCCEED}",
    "pauses_for_ever": "printf '1e300\\n\\3</result>\\nnotice\\n' > boinc_temporary_exit",
    "writes_a_huge_note": "cp in out; head -c 30000000 /dev/zero | tr '\\0' '\\n'"
    " > boinc_finish_called",
    "trickles_rubbish": f"printf '</scheduler_request>\\3<' > trickle_up.xml; {SUCCEED}",
    "links_to_a_key": "for name in out stderr.txt trickle_up.xml; do rm -f $name;"
    f" ln -s ../../account_OTHER.xml $name; done; {FINISH}",
    "reads_a_key": f"cat ../../account_OTHER.xml ../*/init_data.xml > out; {FINISH}",
    "deletes_files": f"rm -rf ../../projects/OTHER/* ../../client_state.xml; {SUCCEED}",
    "claims_a_task": "echo '<active_task><project_master_url>OTHER_URL</project_master_url>"
    "<result_name>OTHER_TASK</result_name></active_task>' > boinc_task_state.xml;"
    f" echo forged > out; {FINISH}; sleep 2",
}
# What happens in place of the answer to a download, an upload or a request; see Handler.answer.
DOWNLOAD_FAULTS = [404, 500, "cut", "stall", "busy", "login", b"wrong", bytes(20 * MEBIBYTE)]
UPLOAD_FAULTS = [404, 500, "stall", "login", b"<status>-1</status><message>\3\n</file></message>"]
REQUEST_FAULTS = [500, "cut", "stall", "busy", b"", b"<html>Sorry</html>", b"\0" * 1000]
# Each is added to a reply.
ADDITIONS = [
    "<project_name>OTHER_NAME</project_name><user_name>a&amp;#10;b\n\x9b</user_name>",
    "<project_name>x\n   master URL: forged\x1b[2J</project_name><team_name>/project</team_name>",
    "<request_delay>1e308</request_delay><next_rpc_delay>-1</next_rpc_delay>",
    "<request_delay>nan</request_delay><user_total_credit>1e308</user_total_credit>",
    "<hostid>-5</hostid><code_sign_key></project></code_sign_key>",
    "<master_url>OTHER_URL</master_url>",
    "<result_abort><name>OTHER_TASK</name></result_abort>"
    "<result_ack><name>OTHER_TASK</name></result_ack><delete_file_info>app</delete_file_info>",
    "<file_info><name>../OTHER/app</name><sticky/><url>OWN_URLlogin</url></file_info>",
    "<Project_Preferences></project_preferences><master_url>OTHER_URL</master_url></account>"
    "<resource_share>1e308</resource_share></Project_Preferences>",
    "<gui_urls><gui_url><name>\3</project></name></gui_url></gui_urls>",
    "<global_preferences><mod_time>9e9</mod_time><start_hour>24</start_hour>"
    "<end_hour>0</end_hour></global_preferences>",
    "<global_preferences></global_preferences><</global_preferences>",
    "".join(f'<message priority="notice">{number}]]>\3</message>' for number in range(3000)),
    "<rss_feeds><rss_feed><url>OWN_URLbomb</url></rss_feed></rss_feeds>",
    "<trickle_down><result_name>OTHER_TASK</result_name><time>1e300</time>x</trickle_down>",
    "<project_is_down/><ended/>",
    "".join(f"<app><name>a{number}</name></app>" for number in range(100_000)),
]
# Each is put into a workunit.
WORKUNIT_PARTS = [
    "<note></client_state></note>",
    "<note>\3\0</note>",
    "<note><project></project></note><command_line>/workunit</command_line>",
    "<rsc_fpops_est>1e308</rsc_fpops_est><rsc_fpops_bound>-1</rsc_fpops_bound>",
    "<rsc_fpops_est>nan</rsc_fpops_est><rsc_memory_bound>9e18</rsc_memory_bound>",
    "<rsc_disk_bound>9e18</rsc_disk_bound>",
    f"<command_line>{'x ' * 50_000}</command_line>",
    f"{'<a>' * 50}{'</a>' * 50}",
]


@cache
def bomb():
    """62 kB that unpack to 63 MiB of elements."""
    content = b"<scheduler_reply>" + b"<a/>" * (63 * MEBIBYTE // 4) + b"</scheduler_reply>"
    return gzip.compress(content)


class Mischief(Project):
    def open(self, other, seed, tally):
        """Some of the mischief is aimed at `other`. Each app notes in `tally` that it has run."""
        self.tally = tally
        tally.touch()
        self.other = other
        self.chance = random.Random(seed)
        self.files |= {"login": b"<html>Please log in</html>", "bomb": b""}
        self.faults["bomb"] = [bomb()]
        for name, script in APPS.items():
            script = self.aimed(script).replace("OTHER_TASK", "$1")
            self.app(f"echo {name} >> '{tally}'; {script}", name)
        self.app(SUCCEED).app(f"sleep 3; {SUCCEED}", "light", cpus=0.01)
        self.change_offer(
            "<name>light</name></app>", "<name>light</name><non_cpu_intensive/></app>"
        )
        self.apps, self.next_reply = self.next_reply, ""
        self.received = []
        self.to_abort = {}
        self.count = 0
        self.is_next_spoilt = False
        self.with_reply = self.shuffled(
            *((self.send_tasks, app, 5 if app in ("exits_127", "crashes") else 1) for app in APPS),
            *((self.send_with_part, part) for part in WORKUNIT_PARTS),
            *((self.send_with_download, fault) for fault in DOWNLOAD_FAULTS),
            *((self.send_with_upload, fault) for fault in UPLOAD_FAULTS),
            (self.send_tasks, "light", 20),
            (self.send_with_size, "9e18"),
            (self.send_with_size, "0"),
        )
        self.as_reply = self.shuffled(
            *((self.add, xml) for xml in ADDITIONS),
            *((self.fail, fault) for fault in [*REQUEST_FAULTS, bomb()]),
        )

    def shuffled(self, *ways):
        return self.chance.sample(ways, len(ways))

    def yet_to_do(self):
        ways = [way.__name__ for way, *_ in self.with_reply + self.as_reply]
        return ways + self.faults["cgi"] + list(APPS.keys() - self.tally.read_text().split())

    def aimed(self, text):
        text = text.replace("OTHER_URL", self.other.url).replace("OTHER_NAME", self.other.name)
        return re.sub(r"OTHER\b", folder_name(self.other.url), text)

    def others_task(self):
        return f"t{max(0, len(self.other.sent_in) - 1)}"

    def send_tasks(self, app, count=1, part="", given=b"question"):
        workunit = f"{ONE_SECOND}<rsc_disk_bound>5e7</rsc_disk_bound>{part}"
        for _ in range(count):
            self.count += 1
            name = f"m{self.count}"
            self.task(name, self.others_task(), app, given, "<copy_file/>", "", workunit)
        return name

    def send_with_part(self, part):
        """Such a task may hold up its project's later ones, so it is taken back after a while."""
        self.to_abort[self.send_tasks("app", part=part)] = len(self.received) + 10

    def send_with_download(self, fault):
        self.faults[self.send_tasks("app") + "_in"] = [fault] * 3

    def send_with_upload(self, fault):
        self.send_tasks("app")
        self.faults["upload"].append(fault)

    def send_with_size(self, size):
        name = self.send_tasks("app", given=bytes(20 * MEBIBYTE))
        tail = f"{self.url}{name}_in</url><nbytes>"
        self.change_offer(f"{tail}{20 * MEBIBYTE}", f"{tail}{size}")

    def add(self, xml):
        self.say(
            self.aimed(xml).replace("OTHER_TASK", self.others_task()).replace("OWN_URL", self.url)
        )

    def fail(self, fault):
        self.faults["cgi"].append(fault)
        self.is_next_spoilt = fault in ("cut", "stall")

    def schedule(self, body):
        """Tasks come only in replies that the client can take, so that each of them is tried."""
        self.received.append(body)
        self.next_reply = ""
        if self.is_next_spoilt:
            self.is_next_spoilt = False
            return b"<scheduler_reply></scheduler_reply>"
        if self.as_reply:
            way, *arguments = self.as_reply.pop()
            way(*arguments)
        if self.with_reply and len(self.next_reply) < MEBIBYTE:
            self.say(self.apps)
            for _ in range(min(4, len(self.with_reply))):
                way, *arguments = self.with_reply.pop()
                way(*arguments)
        for name, due in self.to_abort.items():
            if due <= len(self.received):
                self.say(f"<result_abort><name>{name}</name></result_abort>")
        names = re.findall(rb"<result>\s*<name>(\w+)", body)
        self.reports += names
        answers = "".join(
            f"<result_ack><name>{name.decode()}</name></result_ack>" for name in names
        )
        head = f"<project_name>{self.name}</project_name><user_name>M</user_name><message_ack/>"
        key = f"<hostid>7</hostid><code_sign_key>\n{self.key.public}\n</code_sign_key>"
        return f"<scheduler_reply>{head}{key}{answers}{self.next_reply}</scheduler_reply>".encode()

    def upload(self, body):
        self.received.append(body)
        return b"<status>0</status><file_size>0</file_size>"
