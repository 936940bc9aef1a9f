"""State files of real users and of stock BOINC, through a start and an exit of the client."""

import re
import time
from collections import Counter
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest

from client import folder_name
from stock import read_state, records_of

SHARED = Path(__file__).resolve().parents[3] / "shared"
STATES = sorted(
    [*SHARED.glob("corpus/client_state/*"), *SHARED.glob("captures/**/client_state.xml")]
)
MODE_OFF = "3"
# What tells an element from others with its tag.
KEYS = ["name", "file_name", "result_name", "app_name", "version_num", "plan_class"]
NEW_NAMES = {"file_info": "file", "url": "download_url"}
MUST_CHANGE = [
    # The computer and the client are others.
    r"host_info/(timezone|domain_name|ip_addr|p_(ncpus|vendor|model|features)|m_\w+)",
    r"host_info/(d_total|d_free|os_name|os_version|n_usable_coprocs|coprocs.*)",
    r"platform_name|core_client_\w+",
    # These averages decay with the time since the file was written.
    r"time_stats/(\w+_frac|last_update)",
    # These count the time for which a client has run.
    r"time_stats/(previous_uptime|(total|session)_\w*duration)",
    r".* project/(rec|rec_time)",
    # No task has a process now, and each is back at its checkpoint.
    r"active_task_set/active_task\[.*\]/(active_task_state|current_cpu_time)",
]


def facts_in(element, path):
    """A path and a value for each leaf. To BOINC, 0 and empty text are the same as no element."""
    tag = NEW_NAMES.get(element.tag, element.tag)
    key = " ".join(filter(None, map(element.findtext, KEYS)))
    path += f"{tag}[{key}]" if key else tag
    for child in element:
        yield from facts_in(child, f"{path}/")
    value = (element.text or "").strip()
    if re.fullmatch(r"-?[\d.]+", value) and value.count(".") < 2:
        value = float(value)
    if value and len(element) == 0:
        yield path, value


def facts_of(path):
    # A flag is an element that closes itself, which a parser cannot tell from empty text.
    state = ElementTree.fromstring(re.sub(r"<(\w+)/>", r"<\1>1</\1>", path.read_text()))
    records = records_of(state)
    return Counter(fact for url, each in records for fact in facts_in(each, url and f"{url} "))


def furnish(client, original):
    """Makes the directory that goes with the file, with nothing in it that is due to be done."""
    text = re.sub(r"(<user_(run|network)_request>)\d", rf"\g<1>{MODE_OFF}", original.read_text())
    text = re.sub(r"(<report_deadline>)[\d.]+", rf"\g<1>{time.time() + 1e6:.0f}", text)
    client.write("client_state.xml", text)
    state = read_state(client.dir)
    for url, record in records_of(state):
        if record.tag == "project":
            client.attach(SimpleNamespace(url=url))
        if record.tag in ("file", "file_info") and record.findtext("status") == "1":
            path = client.dir / "projects" / folder_name(url) / record.findtext("name")
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("wb") as file:
                file.truncate(int(float(record.findtext("nbytes"))))
    for slot in state.iterfind("active_task_set/active_task/slot"):
        (client.dir / "slots" / slot.text).mkdir(parents=True)


@pytest.mark.skipif(not SHARED.exists(), reason="the real files in ../shared are absent")
@pytest.mark.parametrize("original", STATES or [None], ids=lambda path: path and path.stem)
def test_a_real_state_file_is_saved_without_loss(own_network, client, original):
    furnish(client, original)
    before = facts_of(client.dir / "client_state.xml")
    client.start("--no_gpus").close()
    after = facts_of(client.dir / "client_state.xml")

    assert after != before
    lost = [
        f"{path} = {value}"
        for path, value in before - after
        if not any(re.fullmatch(pattern, path) for pattern in MUST_CHANGE)
    ]
    assert not lost, "\n".join(lost)
