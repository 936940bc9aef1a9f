"""In the sandbox a driver keeps what it compiles. Otherwise rusticl compiles for each launch."""

import os

import pytest

from backends import CLOVER, POCL, RUSTICL
from client import FINISH
from jobs import run_alone
from landlock import needs_landlock


@needs_landlock
@pytest.mark.parametrize("driver", [POCL, RUSTICL, CLOVER], ids=lambda driver: driver.name)
def test_a_task_has_a_cache_though_no_variable_names_one(client, project, driver, tmp_path):
    if client.sandbox:
        pytest.skip("the sandbox would hide a build that is in a home directory")
    driver.use(client)
    del client.environment["XDG_CACHE_HOME"], client.environment["POCL_CACHE_DIR"]
    command = f"'{driver.program}' iterations=10 batch=1 batches=1"
    cache = tmp_path / "cache"
    run_alone(command, tmp_path / "alone", client.environment | {"XDG_CACHE_HOME": str(cache)})
    [name] = os.listdir(cache)

    driver.offer(project, f"{command} && {FINISH}").task("t")
    client.start()

    assert project.report("t")["exit_status"] == "0"
    assert any((client.folder_of(project) / ".cache" / name).iterdir())
