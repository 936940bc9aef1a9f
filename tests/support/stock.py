"""Debian's BOINC client, and the state file that it shares with Divvy."""

import os
import re
from pathlib import Path
from xml.etree import ElementTree

from client import BUILD, Client

BOINC = Path(os.environ.get("DIVVY_STOCK_CLIENT", BUILD / "stock/usr/bin/boinc"))
# Stock BOINC tells an upload's <url> from a download's by this name.
UPLOAD_HANDLER = "file_upload_handler"
# The state file is flat: these belong to the <project> that comes before them.
OF_A_PROJECT = {"app", "app_version", "file", "file_info", "project_files", "result", "workunit"}


class Stock(Client):
    """It works in another client's directory. Use it only where there is no network."""

    def __init__(self, other):
        super().__init__(other.dir, other.environment)
        self.output = self.output.with_name("stock.log")

    def command(self, *flags):
        return [BOINC, *super().command("--skip_cpu_benchmarks", "--no_info_fetch", *flags)[1:]]


def suit_stock(project, in_every_reply=""):
    """Makes the project answer as a real server does, where only Divvy forgives the difference."""
    schedule = project.schedule

    def answer(request):
        reply = schedule(request).decode()
        reply = re.sub(r"<coproc><type>\w+</type><count>0</count></coproc>", "", reply)
        reply = reply.replace(f"{project.url}upload<", f"{project.url}{UPLOAD_HANDLER}<")
        return reply.replace("</scheduler_reply>", f"{in_every_reply}\n</scheduler_reply>").encode()

    project.schedule = answer
    return project


def read_state(folder):
    return ElementTree.parse(folder / "client_state.xml").getroot()


def write_state(folder, state):
    text = ElementTree.tostring(state, encoding="unicode").replace(" />", "/>")
    (folder / "client_state.xml").write_text(text + "\n")


def records_of(state):
    """Each element of a state file, after the URL of the project that it belongs to, if any."""
    url = ""
    for element in state:
        if element.tag == "project":
            url = element.findtext("master_url")
        yield (url if element.tag in {"project", *OF_A_PROJECT} else ""), element
