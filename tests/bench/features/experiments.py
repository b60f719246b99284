"""Comparisons with more trials, conditions, variants, points of a curve and scheduled changes."""

import json
from collections.abc import Iterator
from typing import Any

import hebbd
import numpy as np

from .rig import Rig, Work, feature
from .rules import SHORT, define, plastic, retuning


def from_python(rig: Rig, *rules: Any, **options: Any) -> Iterator[Work]:
    found = []

    def compare() -> None:
        found[:] = [hebbd.compare(*rules, seed=1, client=rig.client, progress=False, **options)]

    def tables() -> None:
        results = hebbd.Results(rig.client, found[0].summary, found[0].columns, found[0].rows)
        for name in "trials", "rates", "means", "differences", "curves":
            getattr(results, name)

    yield Work("`compare`", compare)
    yield Work("its tables", tables)
    yield Work("`save`", lambda: found[0].save(rig.folder / "saved"))
    yield Work("`load`", lambda: rig.client.load(rig.folder / "saved").trials)


def from_command(rig: Rig, spec: dict[str, Any]) -> Work:
    file = rig.write("spec.json", json.dumps({"world": "maze", "seed": 1, "paired": True} | spec))
    return Work("`hebbd run`", lambda: rig.command("run", file, "--out", "out", "--overwrite"))


def both_ways(rig: Rig, spec: dict[str, Any]) -> Iterator[Work]:
    spec = {"world": "maze", "controllers": ["hebb"], "params": SHORT} | spec
    yield from from_python(rig, define(plastic(4)), experiment=spec)
    rig.write("mine.py", plastic(4))
    yield from_command(rig, spec | {"controllers": ["hebb", "mine.py"]})


@feature("{} paired trials", 100, 1000, 10_000)
def trials(rig: Rig, count: int) -> Iterator[Work]:
    yield from both_ways(rig, {"trials": count})


@feature("{} values of a rule's parameter", 10, 100, 1000)
def conditions(rig: Rig, count: int) -> Iterator[Work]:
    yield from both_ways(rig, {"trials": 4, "axes": {"rate": np.linspace(0, 0.1, count).tolist()}})


@feature("{} sizes of a rule's layer", 1, 10, 100)
def variants(rig: Rig, count: int) -> Iterator[Work]:
    params = SHORT | {"hidden": list(range(1, count + 1))}
    yield from from_python(rig, "hebb", define(plastic(4)), trials=2, params=params)


@feature("curves of {} points", 200, 2000, 20_000)
def curves(rig: Rig, points: int) -> Iterator[Work]:
    curves = {"fields": ["reward", "laps"], "every": 20_000 // points}
    yield from both_ways(
        rig, {"trials": 8, "curves": curves, "params": SHORT | {"eval_ticks": 20_000}}
    )


@feature("{} ticks at which to damage the robot", 5, 50, 500)
def damage_ticks(rig: Rig, count: int) -> Iterator[Work]:
    spec = {
        "trials": 2,
        "params": SHORT | {"eval_ticks": 500},
        "schedule": [{"tick": 1, "params": {"sensor_loss": 0.3, "action_gain": -1}}],
        "axes": {"schedule.0.tick": {"from": 1, "to": count}},
    }
    yield from both_ways(rig, spec)


@feature("a schedule of {} entries", 1, 8, 64)
def schedules(rig: Rig, count: int) -> Iterator[Work]:
    schedule = [{"tick": 3 * i + 1, "params": {"ray_length": 200 - i}} for i in range(count)]
    yield from both_ways(rig, {"trials": 200, "schedule": schedule})
    yield retuning(rig.client.create("maze", "library.three_factor", schedule=schedule))


@feature("{} generated tracks", 2, 20, 200)
def tracks(rig: Rig, count: int) -> Iterator[Work]:
    axes = {"track_seed": {"from": 1, "to": count}}
    yield from both_ways(rig, {"trials": 2, "map": "generated", "axes": axes})


@feature("{} trials of a rule that runs in Python", 1, 10, 100)
def python_trials(rig: Rig, count: int) -> Iterator[Work]:
    rule = define(plastic(4))
    yield from from_python(rig, "hebb", rule, trials=count, params=SHORT, native=False)
