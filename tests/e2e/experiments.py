"""Small experiments, and ways to read what they write."""

import csv
import json
import os

from daemon import hebbd

# Trials of a few microseconds, about half of which succeed.
QUICK = {
    "name": "quick",
    "world": "arena",
    "params": {"time_limit": 20, "start_row": 1},
    "axes": {"senses": ["light", "sound"], "sound_noise": [0, 0.5]},
    "trials": 30,
    "seed": 7,
}

SHORT_MAZE = {
    "world": "maze",
    "variants": [
        {"name": "RAAHN", "controller": "raahn", "paper": {"optimal": 0.28}},
        {"name": "RNDFEAT 30", "controller": "rndfeat", "params": {"features": 30}},
        {"controller": "hebb"},
    ],
    "params": {"train_ticks": 900, "eval_ticks": 300, "batch_passes": 1},
    "trials": 5,
    "seed": 3,
}

# Nearly every trial runs out of time, and there are many batches, so it can be interrupted: it
# takes several times as long as its first checkpoint, in each build.
LONG = {
    "world": "arena",
    "controllers": ["random"],
    "params": {"robot_speed": 0.001},
    "axes": {"light_noise": {"from": 1, "to": 12}},
    "trials": {"": 8000, "address": 250, "thread": 1500}[os.environ.get("HEBBD_SANITIZED", "")],
    "seed": 5,
}

FILES = ["trials.csv", "summary.json", "report.html"]


def save(path, spec):
    path.write_text(json.dumps(spec))
    return path


def run(out, spec, *options, **keywords):
    """Runs a spec into the folder `out`."""
    return hebbd("run", save(out.with_suffix(".json"), spec), "--out", out, *options, **keywords)


def rows_of(out):
    with (out / "trials.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def summary_of(out):
    return json.loads((out / "summary.json").read_text())


def files_of(out):
    return {name: (out / name).read_bytes() for name in FILES if (out / name).exists()}
