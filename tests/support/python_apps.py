"""Apps in a few lines of Python, which speak to the client through BOINC's shared memory."""

import textwrap

PRELUDE = """
import mmap, os, subprocess, sys, time
memory = mmap.mmap(os.open("boinc_mmap_file", os.O_RDWR), 8192)
CONTROL, VIEWS, HEARTBEAT, STATUS, FILES = 0, 3, 4, 5, 6

def receive(channel):
    at = 1024 * channel
    if not memory[at]:
        return ""
    text = memory[at + 1 : at + 1024].partition(bytes(1))[0].decode()
    memory[at] = 0
    return text

def send(channel, text):
    at = 1024 * channel
    if not memory[at]:
        memory[at + 1 : at + len(text) + 2] = text.encode() + bytes(1)
        memory[at] = 1

def finish(status=0):
    open("boinc_finish_called", "w").write(str(status))
    os._exit(status)

def serve(status="", until=lambda beat: os.path.exists("go"), on_order=lambda order: None):
    while not until(receive(HEARTBEAT)):
        send(STATUS, status or "<current_cpu_time>0</current_cpu_time>")
        if order := receive(CONTROL):
            on_order(order)
        if order in ("<quit/>", "<abort/>"):
            os._exit(0)
        time.sleep(0.1)
"""


def python_app(code):
    """The text for `Project.app`. `serve` obeys the client until the slot has a file "go"."""
    return f"exec /usr/bin/python3 - \"$@\" <<'END'\n{PRELUDE}\n{textwrap.dedent(code)}\nEND"


def in_plan_class(project, name):
    """For every app version and task of the next reply."""
    project.change_offer("</version_num>", f"</version_num><plan_class>{name}</plan_class>")
    return project
