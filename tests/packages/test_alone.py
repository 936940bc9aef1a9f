"""The client's package in a system that has nothing else."""

import shutil
import subprocess

from machine import ENVIRONMENT

from waiting import until


def test_the_package_alone_runs_the_demo_for_an_ordinary_user(fresh, packages):
    root = fresh.copy(fresh.path.with_name("alone"))
    [package] = packages.glob("divvy-client_*.deb")
    shutil.copy(package, root.path / "tmp")
    root.run(f"apt-get install --yes --no-install-recommends /tmp/{package.name}")
    assert not root.can("dpkg --get-selections | grep -Ei 'qt[56]|cuda|nvidia'")

    def verdicts():
        files = root.path.glob("home/member/demo/divvy_demo/*/results.txt")
        found = [file.read_text().split()[1::2] for file in files]
        return found if len(found) == 3 and all(found) else None

    command = root.command("divvy --demo --dir demo & read -r _; kill $!; wait $!", "member")
    with subprocess.Popen(command, stdin=subprocess.PIPE, env=ENVIRONMENT) as demo:
        try:
            assert {word for each in until(verdicts, 180) for word in each} == {"valid"}
        finally:
            demo.communicate(b"\n", 60)
    assert demo.returncode == 0
