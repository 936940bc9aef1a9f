"""divvy-plan-class, and specs for it."""

import json
import subprocess

from client import BUILD

PLAN_CLASS = BUILD / "bin/divvy-plan-class"
# A task keeps 8 compute units busy and uses 1,000 MiB.
JOB = "<divvy_units_used>8</divvy_units_used><gpu_ram_used_mb>1000</gpu_ram_used_mb>"
FP64 = "<double_precision_fp/>"


def spec_of(settings, gpu="<gpu_type>amd</gpu_type><opencl/>"):
    """Its one class is named "it", and `settings` begins on line 4."""
    return (
        f"<plan_classes>\n<plan_class>\n<name> it </name>{gpu}\n{settings}\n"
        "</plan_class>\n</plan_classes>\n"
    )


def run(*words):
    return subprocess.run([PLAN_CLASS, *words], capture_output=True, text=True, timeout=60)


def ask(spec, request, name="it", *options):
    done = run("--json", *options, spec, request, name)
    answer = json.loads(done.stdout)
    assert done.returncode == (2 if "error" in answer else 0 if answer["granted"] else 1)
    return answer


def judge(folder, settings, request, *options, **gpu):
    """What a class with those settings gives the host in that request's bytes."""
    (folder / "spec.xml").write_text(spec_of(settings, **gpu))
    (folder / "request.xml").write_bytes(request)
    return ask(folder / "spec.xml", folder / "request.xml", "it", *options)
