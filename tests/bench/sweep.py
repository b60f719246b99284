"""Sweeps: `hebbd run` against the bare kernels, the daemon against it, and how it scales.

The bare kernels (sweep/bare.c) run the same trials with their lanes always full, and record
nothing. Figures are a whole process's CPU time on one worker thread, start-up included, and the
least of a few turns.
"""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from daemon import HEBBD, Daemon
from measure import children_seconds, cpu_seconds, report

TURNS = 3
MAZE = {"world": "maze", "controllers": ["raahn", "rndfeat", "hebb"], "trials": 96}
ARENA = {"world": "arena", "axes": {"senses": ["light", "sound", "both"]}, "trials": 24_000}
# The nearest start that is not in the goal already, and the quickest sense.
NEAR = {"start_column": 3, "start_row": 1, "senses": "light"}
SHORTEST = {"world": "arena", "params": NEAR, "trials": 400_000}

AGAINST_KERNELS = [
    ("a maze sweep", MAZE, "some trials are run again, for the report's paths"),
    ("an arena sweep", ARENA, "a row's hash, measures and text"),
    ("a sweep of the arena's shortest trials", SHORTEST, "a row's hash, measures and text"),
    ("the same, with summaries only", SHORTEST | {"summaries_only": True}, "summing the measures"),
]
RIVALS = ARENA | {"variants": [{"name": "a"}, {"name": "b"}], "trials": 8000}
CURVES = {"curves": {"fields": "reward", "every": 200}}
WITH_OPTIONS = [
    ("a paired arena sweep", RIVALS, {"paired": True}, "it reads both rows of a pair back"),
    ("a maze sweep with curves", MAZE, CURVES, ""),
    ("an arena sweep with curves", ARENA, CURVES, "a robot leaves its lane at each point"),
]
ON_THE_DAEMON = [
    {"world": "maze", "controllers": ["raahn"], "trials": 64},
    {"world": "arena", "controllers": ["fnn"], "trials": 40_000},
    {"world": "arena", "controllers": ["snn"], "trials": 600},
]


class Use(NamedTuple):
    cpu: float
    wall: float = 0
    megabytes: float = 0


def use_of(*command):
    began = time.perf_counter()
    quiet = subprocess.DEVNULL
    child = subprocess.Popen([str(word) for word in command], stdout=quiet, stderr=quiet)
    # Its own high-water mark: the one that wait4 gives starts from this process's.
    status_file, kilobytes = Path(f"/proc/{child.pid}/status"), 0
    while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
        for line in status_file.read_text().splitlines():
            kilobytes = int(line.split()[1]) if line.startswith("VmHWM") else kilobytes
        time.sleep(0.005)
    _, child.returncode, usage = ended
    assert child.returncode == 0, command
    return Use(usage.ru_utime + usage.ru_stime, time.perf_counter() - began, kilobytes / 1024)


def bare(path):
    return use_of(HEBBD.with_name("bench_sweep"), path)


def run(path, threads=1):
    return use_of(HEBBD, "run", path, "--threads", threads, "--out", path.with_name("out"))


def run_on_two(path):
    return run(path, 2)


def finish(client, spec):
    status = client.call("experiment.start", spec=spec)
    while status["state"] == "running":
        time.sleep(0.1)
        status = client.call("experiment.status", experiment=status["experiment"])
    assert status["state"] == "finished"
    return status["experiment"]


def serve(path):
    daemon = Daemon(path.with_name("data"), "--threads", 1)
    with daemon.connect() as client:
        finish(client, json.loads(path.read_text()))
    before = children_seconds()
    daemon.stop()
    return Use(children_seconds() - before)


def page_through(path):
    """The daemon's time for all the rows, a hundred to a page."""
    daemon = Daemon(path.with_name("data"), "--threads", 1)
    with daemon.connect() as client:
        client.check = lambda *_: None
        asked = {"experiment": finish(client, json.loads(path.read_text())), "summary": False}
        before = cpu_seconds(daemon.process)
        while after := client.call("experiment.results", **asked)["next"]:
            asked["after"] = after
        use = Use(cpu_seconds(daemon.process) - before)
    daemon.stop()
    return use


def measure(way, spec):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "spec.json")
        path.write_text(json.dumps(spec | {"seed": 1}))
        return way(path)


def in_turns(spec, *ways):
    turns = [[measure(way, spec) for way in ways] for _ in range(TURNS)]
    return [Use(*map(min, *uses)) for uses in zip(*turns, strict=True)]


def compare(work, ours, peer, theirs, unit, target, why):
    ratio = theirs / ours if target.startswith(">") else ours / theirs
    report(work, f"{ours:.3g} {unit}", peer, f"{theirs:.3g} {unit}", ratio, target, why)


def main():
    for work, spec, why in AGAINST_KERNELS:
        ours, kernels = in_turns(spec, run, bare)
        compare(work, ours.cpu, "the bare kernels", kernels.cpu, "s", "<= 1.1", why)

    for spec in ON_THE_DAEMON:
        ours, alone = in_turns(spec, serve, run)
        work = f"a sweep of `{spec['controllers'][0]}` on the daemon"
        compare(
            work, ours.cpu, "`hebbd run`", alone.cpu, "s", "<= 1.1", "it pauses every millisecond"
        )

    for work, spec, more, why in WITH_OPTIONS:
        (ours,), (plain,) = in_turns(spec | more, run), in_turns(spec, run)
        compare(work, ours.cpu, "a plain one", plain.cpu, "s", "<= 1.2", why)

    two, one = in_turns(MAZE | {"trials": 192}, run_on_two, run)
    compare(
        "`hebbd run` on two threads, by the clock",
        two.wall,
        "one",
        one.wall,
        "s",
        ">= 1.8",
        "one thread starts and ends a run",
    )

    axes = {"light_noise": {"from": 0, "to": 0.9999, "step": 1e-4}}
    wide, narrow = (
        measure(page_through, SHORTEST | more)
        for more in ({"axes": axes, "trials": 5}, {"trials": 50_000})
    )
    work, why = "paging through 50,000 rows of 10,000 conditions", "the first page reads the spec"
    compare(work, wide.cpu, "of one condition", narrow.cpu, "s", "<= 1.5", why)

    few, many = (measure(run_on_two, SHORTEST | {"trials": n}) for n in (150_000, 1_500_000))
    compare("ten times the trials", many.cpu, "a tenth of them", few.cpu, "s", "<= 11", "")
    compare("their memory", many.megabytes, "a tenth of them", few.megabytes, "MB", "<= 1.1", "")


main()
