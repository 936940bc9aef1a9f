"""Runs one shell command alone, or as a task of a client that serves many tests."""

import shlex
import subprocess
from dataclasses import dataclass, field

from client import BUILD, FINISH
from waiting import until

CASES = BUILD / "tests/opencl-cases"
OBSERVER = BUILD / "tests/libobserver.so"
# A loader puts the first layer of the list nearest to the driver.
OBSERVED = f'OPENCL_LAYERS="{OBSERVER}:$DIVVY_GATE_LIBRARY"'

# See tests/outside/programs for what each does.
LEGAL_MODES = [
    "wait_on_another_queue",
    "one_behind_user_event",
    "many_behind_user_event",
    "each_behind_its_own",
    "copy_of_a_waiting_queue",
    "held_by_marker",
    "held_by_barrier",
    "held_by_write",
    "chain_across_queues",
    "completed_in_reverse",
    "wait_for_earlier_command",
    "out_of_order",
    "failed_user_event",
    "completed_by_another_thread",
    "work_beside_a_wait_for_many_queues",
    "large_copies_behind_user_event",
    "callback_enqueues",
    "chain_of_callbacks",
    "callback_completes_user_event",
    "flush_and_poll",
    "threads_with_own_queues",
    "threads_with_one_queue",
    "release_with_work_in_flight",
    "finish_after_a_pause",
    "retained_queue",
    "released_buffer_is_freed",
    "contexts_in_turn",
    "exit_with_a_command_waiting",
    "events_are_the_commands_own",
    "bad_copies",
    "bad_launches",
    "bad_wait_lists",
    "bad_waits",
    "bad_devices",
]


def only_by(variable):
    """A prefix for a command in a task. The gate would restore one variable that was dropped."""
    return f'env -u LD_PRELOAD -u OPENCL_LAYERS env {variable}="${variable}"'


@dataclass
class Outcome:
    status: int
    output: str
    errors: str = field(compare=False)


def script(command, folder, seconds):
    """It leaves the command's outcome in the folder, and itself succeeds."""
    folder.mkdir(parents=True)
    return (
        f"(cd '{folder}'; timeout -k 2 {seconds} sh -c {shlex.quote(command)} >output 2>errors;"
        " echo $? >unfinished; mv unfinished status)"
    )


def outcome_in(folder):
    status, output, errors = (
        (folder / name).read_text(errors="replace") for name in ("status", "output", "errors")
    )
    return Outcome(int(status), output, errors)


def run_alone(command, folder, environment, seconds=30):
    subprocess.run(script(command, folder, seconds), shell=True, env=environment, check=True)
    return outcome_in(folder)


class Runner:
    """The task succeeds whatever its command does, so that the client never tries it again
    without the gate, which would hide a fault."""

    def __init__(self, client, project, gpu_type="ATI"):
        self.client = client
        self.project = project.app(f'. "$1"; {FINISH}', gpus=1, gpu_type=gpu_type)
        self.count = 0
        client.attach(project)
        client.start().await_log("Scheduler request completed")

    def run(self, command, folder, seconds=30):
        (folder.parent / f"{folder.name}.sh").write_text(script(command, folder, seconds))
        self.count += 1
        self.project.task(f"t{self.count}", f"{folder}.sh")
        self.client.tell("project_update", self.project)
        until((folder / "status").exists, seconds + 60)
        return outcome_in(folder)


def counts_seen(folder):
    """What the observer counted in a command that ran with OBSERVER_LOG=seen."""
    lines = (folder / "seen").read_text().splitlines()
    return {what: int(number) for what, number in (line.split("=") for line in lines)}


def kernels_seen(folder):
    """By the platform's name and the device's index."""
    counts = counts_seen(folder).items()
    return {what.removeprefix("kernels on "): n for what, n in counts if "kernels on " in what}


def two_gpus(client, only, partition=""):
    """Makes PoCL list two devices, which are GPUs to all. Tasks get the one with that index."""
    client.pose = ""
    client.environment |= {
        "POCL_DEVICES": "pthread pthread",
        "OPENCL_LAYERS": str(OBSERVER),
        "OBSERVER_GPUS": "1",
    }
    client.configure(partition, f"<use_all_gpus/><ignore_ati_dev>{1 - only}</ignore_ati_dev>")
