"""What servers are told of WSL, with a stand-in for wsl.exe."""

import re
import shutil

import pytest

from client import NO_SANDBOX
from waiting import until
from wine import WINDOWS, windows_path

WSL_KEY = r"HKCU\Software\Microsoft\Windows\CurrentVersion\Lxss"
DEBIAN = {
    "cat /etc/os-release": 'PRETTY_NAME="Debian GNU/Linux 12"\nNAME="Debian GNU/Linux"\n',
    "ldd --version": "ldd (Debian GLIBC 2.36-9+deb12u4) 2.36\nCopyright (C) 2022\n",
    "docker --version": "Docker version 24.0.7, build afdd53b\n",
    "docker compose version": "Docker Compose version v2.21.0\n",
}
BOINCS = {
    "cat /etc/os-release": 'NAME="Alpine Linux"\nPRETTY_NAME="Alpine Linux v3.22"\n',
    "podman --version": "podman version 5.5.2\n",
    "cat /home/boinc/version.txt": "version: 6\n",
    "cat /home/boinc/gpus.json": '[{"name": "nvidia", "has_cuda": true}, {"name": 7}, 3]',
}


@pytest.fixture
def install(client, wine, tmp_path):
    """Registers a Linux system, which gives those answers to those commands."""
    program = shutil.copy(WINDOWS / "tests/wsl.exe", wine.drive_c / "windows/system32/wsl.exe")
    client.environment["TEST_WSL"] = windows_path(tmp_path)
    client.quick_start = "<skip_cpu_benchmarks/>"
    client.sandbox = NO_SANDBOX
    wine.set_value(WSL_KEY, "DefaultDistribution", "{Debian}")

    def install(name, answers):
        for value, content in {"DistributionName": name, "State": 1, "Version": 2}.items():
            wine.set_value(rf"{WSL_KEY}\{{{name}}}", value, content)
        (tmp_path / name).mkdir()
        for command, answer in answers.items():
            (tmp_path / name / re.sub("[ /]", "_", command)).write_text(answer)

    yield install
    wine.output("reg", "delete", WSL_KEY, "/f")
    program.unlink()


def distros_in(request):
    return [
        {field.tag: field.text for field in distro if field.tag != "wsl_gpu"}
        for distro in request.findall("host_info/wsl/distro")
    ]


def test_servers_are_told_of_each_system_that_starts_as_stock_tells_them(client, project, install):
    install("Debian", DEBIAN)
    install("broken", {})
    client.configure(options="<disallowed_wsl>Debian</disallowed_wsl>")
    client.start()

    assert distros_in(until(lambda: project.requests)[0]) == [
        {
            "distro_name": "Debian",
            "os_name": "Debian GNU/Linux",
            "os_version": "Debian GNU/Linux 12",
            "wsl_version": "2",
            "is_default": None,
            "disallowed": None,
            "libc_version": "2.36",
            "docker_version": "24.0.7",
            "docker_type": "1",
            "docker_compose_version": "2.21.0",
            "docker_compose_type": "1",
        }
    ]

    install("boinc-buda-runner", BOINCS)
    client.configure()
    client.rpc("<read_cc_config/>")
    client.await_log("WSL 2 has boinc-buda-runner: Alpine Linux v3.22, Podman version: 5.5.2")
    request = project.ask(client)
    [own] = distros_in(request)
    assert (own["distro_version"], own["docker_type"]) == ("6", "2")
    [gpu] = request.findall(".//wsl_gpu")
    assert [(field.tag, field.text) for field in gpu] == [("name", "nvidia"), ("has_cuda", None)]

    client.configure(options="<dont_use_wsl/>")
    client.rpc("<read_cc_config/>")
    request = project.ask(client)
    assert request.find("dont_use_wsl") is not None
    assert not distros_in(request)
