"""hebbd run against the bare kernels, against itself on one thread, and on ten times the trials."""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

HEBBD = Path(os.environ["HEBBD"])
Spec = dict[str, object]

MAZE: Spec = {"world": "maze", "controllers": ["raahn", "rndfeat", "hebb"], "trials": 192}
ARENA: Spec = {"world": "arena", "axes": {"senses": ["light", "sound", "both"]}, "trials": 12_000}
# The nearest start that is not in the goal already, and the quickest sense.
NEAR = {"start_column": 3, "start_row": 1, "senses": "light"}
SHORTEST: Spec = {"world": "arena", "params": NEAR, "trials": 200_000}


class Use(NamedTuple):
    cpu: float
    wall: float
    megabytes: float


def use_of(*command: object) -> Use:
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


def measure(spec: Spec, threads: int | None) -> Use:
    """With no threads, the bare kernels run it."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "spec.json")
        path.write_text(json.dumps(spec | {"seed": 1}))
        if threads is None:
            return use_of(HEBBD.with_name("bench_sweep"), path)
        return use_of(HEBBD, "run", path, "--threads", threads, "--out", Path(folder, "out"))


def best_of_turns(*runs: tuple[Spec, int | None]) -> list[Use]:
    turns = [[measure(*run) for run in runs] for _ in range(2)]
    return [Use(*map(min, *uses)) for uses in zip(*turns, strict=True)]


def report(work: str, ours: float, peer: str, theirs: float, unit: str, target: str) -> None:
    ratio = theirs / ours if target.startswith(">") else ours / theirs
    row = [work, f"{ours:.3g} {unit}", peer, f"{theirs:.3g} {unit}", f"{ratio:.2f}", target]
    print("\t".join(row), flush=True)


def main() -> None:
    for work, spec in [
        ("a maze sweep", MAZE),
        ("an arena sweep", ARENA),
        ("a sweep of the arena's shortest trials", SHORTEST),
        ("the same, with summaries only", SHORTEST | {"summaries_only": True}),
    ]:
        ours, bare = best_of_turns((spec, 1), (spec, None))
        report(work, ours.cpu, "the bare kernels", bare.cpu, "s", "<= 1.1")

    two, one = best_of_turns((MAZE, 2), (MAZE, 1))
    report("hebbd run on two threads, by the clock", two.wall, "one", one.wall, "s", ">= 1.8")

    few, many = (measure(SHORTEST | {"trials": trials}, 2) for trials in [150_000, 1_500_000])
    report("ten times the trials", many.cpu, "a tenth of them", few.cpu, "s", "<= 11")
    report("their memory", many.megabytes, "a tenth of them", few.megabytes, "MB", "<= 1.1")


main()
