"""A BOINC project on loopback that sends what a test gives it, and can be made to misbehave."""

import contextlib
import hashlib
import random
import re
import ssl
import subprocess
import textwrap
import threading
import time
from collections import Counter, defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit
from xml.etree import ElementTree
from xml.sax.saxutils import escape

from waiting import until


def md5(content):
    return hashlib.md5(content).hexdigest()


def openssl(*arguments, given=None):
    return subprocess.run(
        ["openssl", *arguments], input=given, capture_output=True, check=True
    ).stdout


def hex_block(digits):
    return "\n".join([*textwrap.wrap(digits, 64), "."])


class Key:
    """Signs with the openssl command, which shares no code with the client's check."""

    def __init__(self, path):
        self.path = path
        openssl("genrsa", "-out", path, "1024")
        modulus = openssl("rsa", "-in", path, "-noout", "-modulus").decode().strip().split("=")[1]
        self.public = "1024\n" + hex_block(f"{modulus.lower()}{65537:0256x}")

    def sign(self, content):
        signature = openssl("pkeyutl", "-sign", "-inkey", self.path, given=md5(content).encode())
        return hex_block(signature.hex())


class Project:
    def __init__(self, name, key, certificate=None):
        self.name = name
        self.key = key
        self.files = {}
        self.uploads = defaultdict(bytes)
        self.requests = []
        self.reports = []
        self.log = []
        # By path: how often it was asked for, and the latest query, headers and body.
        self.hits = Counter()
        self.queries = {}
        self.headers = {}
        self.posts = {}
        # By path: what happens, in turn, in place of the next answers. See Handler.answer.
        self.faults = defaultdict(list)
        # The files that are gzipped and sent with that Content-Encoding, whatever was asked for.
        self.encoded = set()
        # Each answer is late by a random time of up to this many seconds.
        self.delay = 0
        self.next_reply = ""
        self.lock = threading.Lock()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.project = self
        self.closed = threading.Event()
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self.server.socket = context.wrap_socket(self.server.socket, server_side=True)
        scheme = "https" if certificate else "http"
        self.url = f"{scheme}://127.0.0.1:{self.server.server_port}/{name}/"
        threading.Thread(target=self.server.serve_forever, args=[0.02], daemon=True).start()

    def close(self):
        self.closed.set()
        self.server.shutdown()
        self.server.server_close()

    def say(self, xml):
        """Adds to the next scheduler reply."""
        with self.lock:
            self.next_reply += xml + "\n"

    def change_offer(self, old, new):
        """Edits the next scheduler reply."""
        assert old in self.next_reply
        self.next_reply = self.next_reply.replace(old, new)

    def ask(self, client):
        """Has the client make a request, and gives it once the reply has been taken."""
        done = client.log.count(f"[{self.name}] Scheduler request completed")
        client.tell("project_update", self)
        client.await_log(f"[{self.name}] Scheduler request completed", done + 1)
        return self.requests[-1]

    def offer_file(self, name, content, more):
        self.files[name] = content
        self.say(
            f"<file_info><name>{name}</name><url>{self.url}{name}</url>"
            f"<nbytes>{len(content)}</nbytes>{more}</file_info>"
        )

    def app(
        self, program, name="app", gpus=0, api="7.20.5", signature=None, gpu_type="ATI", cpus=None
    ):
        """`program` is a path, or the text of a shell script."""
        is_script = isinstance(program, str)
        content = f"#!/bin/sh\n{program}\n".encode() if is_script else program.read_bytes()
        signature = self.key.sign(content) if signature is None else signature
        self.offer_file(
            name, content, f"<executable/><file_signature>\n{signature}\n</file_signature>"
        )
        self.say(f"""<app><name>{name}</name></app>
            <app_version><app_name>{name}</app_name><version_num>100</version_num>
              <api_version>{api}</api_version><avg_ncpus>{cpus or (0.1 if gpus else 1)}</avg_ncpus>
              <coproc><type>{gpu_type}</type><count>{gpus}</count></coproc>
              <file_ref><file_name>{name}</file_name><main_program/></file_ref>
            </app_version>""")
        return self

    def task(
        self,
        name,
        arguments="",
        app="app",
        given=b"question",
        refs="",
        output="<optional/>",
        workunit="",
    ):
        """`refs` goes into both file references, and `output` into the output's alone."""
        self.offer_file(f"{name}_in", given, f"<md5_cksum>{md5(given)}</md5_cksum>")
        self.say(f"""<workunit><name>{name}_wu</name><app_name>{app}</app_name>
              <command_line>{escape(arguments)}</command_line>
              <rsc_fpops_est>1e13</rsc_fpops_est>{workunit}
              <file_ref><file_name>{name}_in</file_name><open_name>in</open_name>{refs}</file_ref>
            </workunit>
            <file_info><name>{name}_out</name><generated_locally/><upload_when_present/>
              <max_nbytes>1000000</max_nbytes><url>{self.url}upload</url></file_info>
            <result><name>{name}</name><wu_name>{name}_wu</wu_name><version_num>100</version_num>
              <report_deadline>{time.time() + 1e6}</report_deadline>
              <file_ref><file_name>{name}_out</file_name><open_name>out</open_name>{refs}{output}</file_ref>
            </result>""")
        return self

    def tasks(self, count, arguments="", app="app", **more):
        """They are named for their app and numbered from 0."""
        for number in range(count):
            self.task(f"{app}{number}", arguments, app, **more)
        return self

    def report(self, name, seconds=60):
        """Waits for the task's report, and gives its fields."""
        return until(lambda: [each for each in self.reports if each["name"] == name], seconds)[0]

    def prepare(self, request):
        """For a project that decides by itself what to send."""

    def schedule(self, body):
        request = ElementTree.fromstring(body)
        self.prepare(request)
        reply = f"<project_name>{self.name}</project_name><user_name>A &amp; B</user_name>"
        if request.findtext("hostid") == "0":
            reply += f"<hostid>7</hostid><code_sign_key>\n{self.key.public}\n</code_sign_key>"
        for result in request.findall("result"):
            self.reports.append({field.tag: "".join(field.itertext()) for field in result})
            reply += f"<result_ack><name>{result.findtext('name')}</name></result_ack>"
        with self.lock:
            reply, self.next_reply = reply + self.next_reply, ""
        self.requests.append(request)
        return f"<scheduler_reply>\n{reply}\n</scheduler_reply>\n".encode()

    def upload(self, body):
        header, _, data = body.partition(b"<data>\n")
        fields = dict(re.findall(r"<(\w+)>([^<]*)</", header.decode()))
        if "get_file_size" in fields:
            size = len(self.uploads[fields["get_file_size"]])
            return f"<status>0</status><file_size>{size}</file_size>".encode()
        name, offset = fields["name"], int(fields["offset"])
        self.log.append(f"{name} from {offset}")
        self.uploads[name] = self.uploads[name][:offset] + data
        assert md5(self.uploads[name]) == fields["md5_cksum"]
        return b"<status>0</status>"


class Handler(BaseHTTPRequestHandler):
    def handle(self):
        """A client may be killed in the middle of a request."""
        with contextlib.suppress(ConnectionError):
            super().handle()

    def note_request(self):
        """Gives the project and the path within it. A proxy's path is a whole URL."""
        project = self.server.project
        url = urlsplit(self.path)
        name = unquote(url.path.split("/", 2)[2])
        project.queries[name] = dict(parse_qsl(url.query))
        project.headers[name] = self.headers
        project.hits[name] += 1
        return project, name

    def do_GET(self):
        project, name = self.note_request()
        start = int(self.headers.get("Range", "bytes=0-")[6:-1])
        project.log.append(f"{name} from {start}")
        master_page = f"<!-- <scheduler>{project.url}cgi</scheduler> -->".encode()
        if name and name not in project.files:
            return self.send_error(404)
        self.answer(name, lambda: project.files[name] if name else master_page, start)

    def do_POST(self):
        project, name = self.note_request()
        body = project.posts[name] = self.rfile.read(int(self.headers["Content-Length"]))
        if len(body) < int(self.headers["Content-Length"]):
            raise ConnectionError
        serve = project.schedule if name == "cgi" else project.upload
        self.answer(name, lambda: project.files.get(name) or serve(body))

    def answer(self, name, content, start=0):
        """A fault is an HTTP status, other bytes to send, or one of these words.

        "cut" stops half way, "stall" falls silent there, "whole" ignores a range, "busy" asks for
        an hour's pause, and "login" redirects to the file of that name.
        """
        project = self.server.project
        time.sleep(random.uniform(0, project.delay))
        fault = project.faults[name].pop(0) if project.faults[name] else None
        if isinstance(fault, int):
            return self.send_error(fault)
        if fault == "login":
            self.send_response(302)
            self.send_header("Location", f"{project.url}login")
            return self.end_headers()
        if fault == "busy":
            self.send_response(503)
            self.send_header("Retry-After", "3600")
            return self.end_headers()
        start = 0 if fault == "whole" else start
        body = fault if isinstance(fault, bytes) else content()[start:]
        self.send_response(206 if start else 200)
        if start:
            end = start + len(body)
            self.send_header("Content-Range", f"bytes {start}-{end - 1}/{end}")
        is_packed = body is fault and body.startswith(b"\x1f\x8b")
        if name in project.encoded or (is_packed and "Accept-Encoding" in self.headers):
            self.send_header("Content-Encoding", "gzip")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if fault in ("cut", "stall") else body)
        if fault == "stall":
            project.closed.wait()

    def log_message(self, *_):
        pass
