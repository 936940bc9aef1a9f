"""What an app can and cannot do in the sandbox, on this kernel's Landlock and on Debian 12's."""

import os
import platform
import shutil
import socket

import pytest

from backends import OPENCL
from client import BUILD, FINISH, SCRATCH, folder_name
from landlock import ABI, needs_landlock
from mounts import with_mounted
from waiting import until

pytestmark = needs_landlock
ON_BOTH = pytest.mark.parametrize("abi", [ABI, 2], ids=["newest", "abi2"])

# The app evaluates each line of its input, and answers with the name of the error or with "ok".
TRIER = """
import ctypes, errno, mmap, os, socket, struct, subprocess, sys, tempfile
from pathlib import Path
libc = ctypes.CDLL(None, use_errno=True)

def call(*words):
    if libc.syscall(*words) < 0:
        raise OSError(ctypes.get_errno(), "")

def call_as_i386(number, path, value):
    memory = mmap.mmap(-1, 4096, mmap.MAP_PRIVATE | 0x40, 7)
    start = ctypes.addressof(ctypes.c_char.from_buffer(memory))
    memory[64 : 64 + len(path)] = path.encode()
    loads = struct.pack("<BIBIBI", 0xB8, number, 0xBB, start + 64, 0xB9, value)
    memory.write(bytes.fromhex("53") + loads + bytes.fromhex("31d2 cd80 5b c3"))
    if (result := ctypes.CFUNCTYPE(ctypes.c_int)(start)()) < 0:
        raise OSError(-result, "")

client = Path("init_data.xml").read_text().split("<client_pid>")[1].split("<")[0]
answers = []
for line in Path("in").read_text().splitlines():
    try:
        exec(line)
        answers.append("ok")
    except OSError as error:
        answers.append(errno.errorcode[error.errno])
    except Exception as error:
        answers.append(repr(error))
Path("out").write_text(" | ".join(answers))
"""


@pytest.fixture
def client(client):
    client.sandbox = ""
    client.configure()
    return client


@pytest.fixture
def home(client, tmp_path):
    (tmp_path / "home").mkdir()
    (tmp_path / "home/diary").write_text("dear diary")
    client.environment["HOME"] = str(tmp_path / "home")
    return tmp_path / "home"


def limit_to(client, abi):
    client.environment |= {
        "LD_PRELOAD": str(BUILD / "tests/libold-landlock.so"),
        "TEST_LANDLOCK_ABI": str(abi),
    }


def offer_tries(project, lines, name="t"):
    project.app(f"/usr/bin/python3 -I <<'END' && {FINISH}\n{TRIER}\nEND")
    project.task(name, given="\n".join(lines).encode(), refs="<copy_file/>")


def answers(project, lines, name="t"):
    report = project.report(name)
    assert report["exit_status"] == "0", report["stderr_out"]
    return dict(zip(lines, project.uploads[f"{name}_out"].decode().split(" | "), strict=True))


def check(client, project, allowed=(), refused=(), through=()):
    lines = [*allowed, *refused]
    offer_tries(project, lines)
    client.start(through=through)
    found = answers(project, lines)
    assert {line: found[line] for line in allowed if found[line] != "ok"} == {}
    denials = ["EACCES", "EPERM", "EXDEV"]
    assert {line: found[line] for line in refused if found[line] not in denials} == {}


def changes_of(path):
    """Ways to change a file that is there."""
    ways = [
        "open({0}, 'a')",
        "os.truncate({0}, 1)",
        "os.chmod({0}, 0o666)",
        "os.chown({0}, -1, os.getgid())",
        "os.utime({0}, (1, 1))",
        "os.utime({0})",
        "os.link({0}, 'taken'); os.remove('taken')",
        "os.rename({0}, 'taken'); os.rename('taken', {0})",
        "os.symlink({0}, name := tempfile.mktemp(dir='.')); os.chmod(name, 0o666)",
        "os.chmod('/proc/self/fd/%d' % os.open({0}, os.O_PATH), 0o666)",
    ]
    if platform.machine() == "x86_64" and os.path.exists("/proc/sys/abi/vsyscall32"):
        ways += ["call_as_i386(15, {0}, 0o666)", "call_as_i386(193, {0}, 1)"]
    return [way.format(repr(str(path))) for way in ways]


def attacks_on(path):
    ways = [
        "open({0})",
        "os.remove({0})",
        "os.open({0}, os.O_RDONLY | os.O_TRUNC)",
        "os.open({0}, os.O_ACCMODE | os.O_TRUNC)",
        "os.setxattr({0}, 'user.mark', b'1')",
        "Path('new').touch(); os.rename('new', {0})",
    ]
    return [*changes_of(path), *(way.format(repr(str(path))) for way in ways)]


def fingerprint(path):
    info = path.stat()
    return path.read_bytes(), info.st_mode, info.st_mtime_ns, info.st_nlink


@ON_BOTH
def test_an_app_reaches_nothing_of_the_client_of_other_projects_or_of_a_home(
    client, project, new_project, home, abi
):
    limit_to(client, abi)
    other = client.folder_of(new_project("beta")) / "input"
    client.write(other, "theirs")
    client.write("notes.txt", "key")
    files = [client.dir / "notes.txt", other, home / "diary"]
    before = list(map(fingerprint, files))

    refused = [line for file in files for line in attacks_on(file)]
    refused += [f"open('../../{name}')" for name in ("gui_rpc_auth.cfg", "client_state.xml")]
    refused += [f"open('../../account_{folder_name(project.url)}.xml')"]
    for folder in ("..", "../..", "../../projects", home):
        refused += [f"os.listdir('{folder}')", f"os.mkdir('{folder}/new')"]
        refused += [f"os.chmod('{folder}', 0)", f"os.symlink('x', '{folder}/new')"]
    refused += ["os.rename(os.getcwd(), '../99')", "os.chmod('../../..', 0)"]
    refused += [f"open(f'/proc/{{client}}/{name}', 'rb')" for name in ("mem", "environ", "fd/1")]
    refused += [
        f"open(f'/proc/{{client}}/root{files[0]}')",
        "os.readlink(f'/proc/{client}/cwd')",
        "open(f'/proc/{os.getppid()}/../{client}/maps')",
        "call(438, os.pidfd_open(int(client)), 1, 0)",
    ]
    if abi >= 6:
        refused += ["os.kill(int(client), 0)"]
    check(client, project, refused=refused)

    assert list(map(fingerprint, files)) == before
    assert f"Apps run in a sandbox (Landlock ABI {abi})" in client.log
    assert ("cannot keep them from sending signals" in client.log) == (abi < 6)


@ON_BOTH
def test_all_else_stays_as_it_is(client, project, home, tmp_path, abi):
    limit_to(client, abi)
    allowed = []
    for file in ("own", client.folder_of(project) / "own", tmp_path / "open/own"):
        allowed += [f"Path('{file}').write_text('text')", *changes_of(file)]
    (tmp_path / "open").mkdir()
    allowed += [
        "os.truncate('own', 3); assert os.path.getsize('own') == 3",
        "os.chmod('own', 0o640); assert os.stat('own').st_mode & 0o777 == 0o640",
        "os.utime('own', ns=(1, 2000000003)); assert os.stat('own').st_mtime_ns == 2000000003",
        "os.fchmod(os.open('own', os.O_RDONLY), 0o600); assert os.stat('own').st_mode & 0o77 == 0",
        "os.utime(os.open('own', os.O_RDONLY), (5, 5)); assert os.stat('own').st_mtime == 5",
        "os.symlink('/', 'top'); os.utime('top', (7, 7), follow_symlinks=False)",
        "assert os.lstat('top').st_mtime == 7",
        "os.makedirs('a/b'); os.chmod('b', 0o700, dir_fd=os.open('a', os.O_RDONLY))",
        "subprocess.run('tar cf t.tar a own; rm -r a; tar xpf t.tar; cp -a a c', shell=True, "
        "check=True)",
        "tempfile.TemporaryFile(dir=os.environ.get('TMPDIR', '/tmp'))",
        "tempfile.TemporaryFile(dir='/dev/shm')",
        "Path.home().joinpath('settings').touch()",
        "os.listdir('/usr'); open('/etc/passwd'); open('/dev/null', 'w'); os.listdir('/sys')",
        "Path(f'/proc/self/task/{os.getpid()}/comm').write_text('cuda')",
        "open('/proc/self/fd/%d' % os.memfd_create('kernel'), 'w')",
        "open('/dev/stderr', 'a')",
        "own = subprocess.Popen(['sleep', '9']); open(f'/proc/{own.pid}/environ'); own.kill()",
        f"socket.create_connection(('127.0.0.1', {project.url.split(':')[2].split('/')[0]}))",
    ]
    check(client, project, allowed)
    assert not (home / "settings").exists()


def test_an_app_inherits_no_descriptor_and_learns_only_its_own_key(client, project, new_project):
    client.write(
        f"account_{folder_name((beta := new_project('beta')).url)}.xml",
        f"<account><master_url>{beta.url}</master_url><authenticator>betas</authenticator></account>",
    )
    project.app(f"ls /proc/$$/fd/ > list; cat list init_data.xml > out; env >> out; {FINISH}")
    project.task("t", refs="<copy_file/>")
    client.start(through=["sh", "-c", 'exec "$@" 7<"$0"', client.dir / "cc_config.xml"])

    project.report("t")
    said = project.uploads["t_out"].decode()
    # The shell keeps its script and its first output from 10 on.
    assert [n for n in map(int, said[: said.index("<")].split()) if n < 10] == [0, 1, 2]
    assert "secret-key" in said
    assert "betas" not in said
    assert client.password not in said


def test_what_appears_after_the_start_is_shut_or_open_by_where_it_is(client, project, home):
    lines = [
        f"open('{SCRATCH}/started', 'w'); open('{SCRATCH}/pipe').read()",
        f"open('{SCRATCH}/late')",
        "open('../../late')",
        f"open('{home}/late')",
    ]
    os.mkfifo(client.scratch / "pipe")
    offer_tries(project, lines)
    client.start()
    until((client.scratch / "started").exists)
    for folder in (client.scratch, client.dir, home):
        (folder / "late").touch()
    (client.scratch / "pipe").write_text("")

    assert list(answers(project, lines).values()) == ["ok", "ok", "EACCES", "EACCES"]


@pytest.mark.parametrize("levels", [0, 1], ids=["is_the_home", "in_a_home"])
def test_the_data_directory_may_be_a_home_or_in_one(client, project, levels):
    client.environment["HOME"] = str([client.dir, client.dir.parent][levels])
    own = ["Path('own').touch()", f"Path('{client.folder_of(project)}/own').touch()"]
    scratch = [f"os.listdir('{SCRATCH}')"]
    refused = ["open('../../cc_config.xml')", *scratch * levels]
    check(client, project, own + scratch * (1 - levels), refused)


def test_what_the_data_directory_links_to_is_shut(client, project, tmp_path):
    """Debian keeps the settings in /etc, and people move projects to another disk."""
    (tmp_path / "etc").mkdir()
    (tmp_path / "big/projects/other").mkdir(parents=True)
    (tmp_path / "etc/password").write_text("sesame")
    (tmp_path / "etc/certificates").touch()
    (client.dir / "cc_config.xml").rename(tmp_path / "etc/settings")
    for name, target in {
        "gui_rpc_auth.cfg": "etc/password",
        "cc_config.xml": "etc/settings",
        "ca-bundle.crt": "etc/certificates",
        "projects": "big/projects",
    }.items():
        (client.dir / name).symlink_to(tmp_path / target)

    allowed = [f"open('{tmp_path}/etc/certificates')", "Path.home().joinpath('own').touch()"]
    refused = [f"open('{tmp_path}/etc/password')", f"open('{tmp_path}/etc/settings', 'a')"]
    check(client, project, allowed, [*refused, f"os.listdir('{tmp_path}/big/projects/other')"])


def test_a_second_mount_of_the_data_directory_or_a_home_is_shut(client, project, home, tmp_path):
    (home / "keys").mkdir()
    for name in ("a b", "keys"):
        (tmp_path / name).mkdir()
    through = with_mounted(client.dir.parent, tmp_path / "a b")
    through += with_mounted(home / "keys", tmp_path / "keys")
    refused = [f"open('{tmp_path}/a b/data dir/cc_config.xml')", f"os.listdir('{tmp_path}/keys')"]
    check(client, project, [f"os.listdir('{tmp_path}/a b/scratch')"], refused, through)


@pytest.mark.skipif(ABI < 9, reason="this kernel's Landlock does not cover sockets")
def test_a_socket_in_a_home_is_shut(client, project, home, tmp_path):
    (tmp_path / "open").mkdir()
    with socket.socket(socket.AF_UNIX) as shut, socket.socket(socket.AF_UNIX) as other:
        for listener, folder in ((shut, home), (other, tmp_path / "open")):
            listener.bind(str(folder / "s"))
            listener.listen()
        connect = "socket.socket(socket.AF_UNIX).connect('{}/s')".format
        check(client, project, [connect(tmp_path / "open")], [connect(home)])


def test_the_keeper_loads_no_library_from_the_slot(client, project):
    client.environment["LD_LIBRARY_PATH"] += ":"
    plant = "echo junk > libz.so.1; echo 1 > boinc_temporary_exit"
    project.app(f"if [ -e libz.so.1 ]; then {FINISH}; else {plant}; fi").task("t")
    client.start()
    assert project.report("t")["exit_status"] == "0"


def test_an_app_cannot_pass_a_home_off_as_a_driver(client, project, home):
    (home / "keys").mkdir()
    (home / "keys/key").write_text("sesame")
    client.environment["LD_LIBRARY_PATH"] += "::."
    links = f"for n in libcuda.so.1 a.so; do ln -s {home}/keys/key $n; done"
    plant = f"{links}; echo {home}/keys/key > pocl.icd; echo 1 > boinc_temporary_exit"
    project.app(f"if [ -e a.so ]; then cat a.so >&2; {FINISH}; else {plant}; fi").task("t")
    client.start()
    assert "a.so: Permission denied" in project.report("t")["stderr_out"]


def test_the_gate_loads_although_divvy_is_installed_in_a_home(client, project, home):
    client.install_in(home)
    OPENCL.use(client).offer(project).task("t")
    client.limit(50)
    client.start()
    until(lambda: client.gpus()[0]["slices"] and client.enforcement() == "time_gate")


@ON_BOTH
def test_a_gpu_task_has_the_gate_and_a_kernel_cache_with_its_driver_in_a_home(
    client, project, home, abi
):
    limit_to(client, abi)
    OPENCL.use(client)
    (home / "driver").mkdir()
    client.environment["OCL_ICD_VENDORS"] = shutil.copy(
        client.environment["OCL_ICD_VENDORS"], home / "driver"
    )
    client.environment["CUDA_CACHE_PATH"] = str(home / "cuda")
    program = shutil.copy(OPENCL.program, client.scratch)
    caches = f'touch ~/.cache/a "$CUDA_CACHE_PATH/b" && ! cat {home}/diary'
    # Python closes the descriptors that a child would inherit.
    run = f"/usr/bin/python3 -c 'import subprocess; subprocess.run(\"{program}\")'"
    OPENCL.offer(project, f"{caches} && {run}").task("t")
    client.limit(50)
    client.start()

    until(lambda: client.gpus()[0]["slices"] and client.enforcement() == "time_gate")
    assert sorted(os.listdir(client.folder_of(project) / ".cache")) == ["a", "b"]


def test_it_is_lifted_for_all_or_for_one_project(client, new_project):
    lines = ["open('../../cc_config.xml')"]
    alpha, beta = new_project("alpha"), new_project("beta")
    client.start()
    for number, (common, alphas, expected) in enumerate(
        [(1, 0, ["ok", "EACCES"]), (0, 1, ["EACCES", "ok"])]
    ):
        own = f"<project><url>{alpha.url}</url><sandbox>{alphas}</sandbox></project>"
        client.configure(f"<sandbox>{common}</sandbox>{own}")
        client.rpc("<read_cc_config/>")
        for project in (alpha, beta):
            until(lambda project=project: project.requests)
            offer_tries(project, lines, f"t{number}")
            client.tell("project_update", project)
        assert [answers(each, lines, f"t{number}")[lines[0]] for each in (alpha, beta)] == expected


def test_files_that_an_app_leaves_in_its_projects_folder_do_not_lift_it(client, project):
    folder = client.folder_of(project)
    lifted = "<gpu_partition><sandbox>0</sandbox></gpu_partition><sandbox>0</sandbox>"
    client.write(folder / "app_config.xml", f"<app_config>{lifted}</app_config>")
    client.write(folder / "own", f"#!/bin/sh\ncat ../../cc_config.xml >&2; {FINISH}")
    client.write(
        folder / "app_info.xml",
        f"""<app_info>{lifted}<app><name>app</name></app><file_info><name>own</name></file_info>
        <app_version><app_name>app</app_name><version_num>100</version_num>
        <file_ref><file_name>own</file_name><main_program/></file_ref></app_version></app_info>""",
    )
    project.task("t")
    client.start()
    assert "Permission denied" in project.report("t")["stderr_out"]


@pytest.mark.parametrize("abi", [0, 1])
def test_without_landlock_tasks_run_and_divvy_says_so(client, project, abi):
    limit_to(client, abi)
    check(client, project, ["open('../../cc_config.xml')"])
    assert any("Apps run without a sandbox" in notice for notice in client.notices())


def test_virtualbox_is_for_projects_without_the_sandbox_and_other_tasks_wait(
    client, project, tmp_path
):
    for name, says in {"VBoxManage": "7.0.14r161095", "podman": "podman version 4.3.1"}.items():
        (tmp_path / name).write_text(f"#!/bin/sh\necho {says}\n")
        (tmp_path / name).chmod(0o755)
    client.environment["PATH"] = f"{tmp_path}:{client.environment['PATH']}"
    client.quick_start = "<skip_cpu_benchmarks/>"
    client.configure()
    project.app(FINISH).task("t")
    for tag in ("api_version", "report_deadline"):
        project.change_offer(f"<{tag}>", f"<plan_class>vbox64</plan_class><{tag}>")
    client.start()

    def told(request):
        return [request.findtext(f"host_info/{n}_version") for n in ("virtualbox", "docker")]

    until(lambda: [task["code"] for task in client.explain()["tasks"]] == ["sandbox"])
    assert not any(told(project.requests[0]))
    how = f"--project-sandbox {project.url}=0"
    assert any(how in notice for notice in client.notices())

    client.divvycmd("set-gpu", *how.split())
    assert project.report("t")["exit_status"] == "0"
    assert told(project.requests[-1]) == ["7.0.14r161095", "4.3.1"]
    assert not any("VirtualBox" in notice for notice in client.notices())
