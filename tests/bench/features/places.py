"""Pictures, ROS maps and micromouse mazes: reading them, and then using them."""

import json
import math
import random
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import hebbd
import numpy as np
from PIL import Image

from .populations import evaluating
from .rig import Rig, Work, feature
from .rules import SHORT, SLIDING, define, plastic, retuning

ROOM = 100  # pixels


def scanned_building(side: int) -> Image.Image:
    """Rooms with doors, as a laser scanner maps them: with ragged walls and stray specks."""
    draw = np.random.default_rng(side)
    y, x = np.mgrid[:side, :side] % ROOM
    ragged = draw.random((side, side)) < 0.3
    walls = (x < 3 + ragged) & (abs(y - 50) > 10) | (y < 3 + ragged) & (abs(x - 50) > 10)
    specks = draw.random((side, side)) < 0.0005
    return Image.fromarray(np.where(walls | specks, 0, 254).astype(np.uint8))


def using(rig: Rig, file: Path) -> Iterator[Work]:
    client, rule = rig.client, define(plastic(4))
    yield Work("`hebbd map convert`", lambda: rig.command("map", "convert", file))
    yield Work("`read_map`", lambda: client.read_map(file))
    map = client.read_map(file)
    yield Work("a class's first session", lambda: client.create("maze", rule, map=file))
    session = client.create("maze", rule, map=map, params=SLIDING, seed=1)
    yield Work("10,000 ticks", lambda: session.step(ticks=10_000), grows=False)
    rebuilding = "each new value makes a model, which indexes the walls again"
    yield replace(retuning(session), grows=False, why=rebuilding)
    yield Work("a fork", lambda: session.fork(500), grows=False)
    yield Work("`export`", lambda: session.export(0, 10_000))
    recording = rig.write("run.json", json.dumps(session.export(0, 10_000)))
    yield Work("`hebbd verify`", lambda: rig.command("verify", recording))
    params = SHORT | {"rate": np.linspace(0, 0.1, 20).tolist()}
    yield Work(
        "`compare` of 20 values",
        lambda: hebbd.compare(
            "library.three_factor",
            rule,
            map=map,
            params=params,
            trials=4,
            client=client,
            progress=False,
        ),
    )
    for gene in "w", "rate":
        evaluator = hebbd.Evaluator(rule, map=map, params=SHORT, genes=gene, client=client)
        yield evaluating(f"evaluating 32 values of `{gene}`", evaluator, 32)


@feature("a ROS map of {} pixels", 40_000, 400_000, 4_000_000)
def ros_map(rig: Rig, pixels: int) -> Iterator[Work]:
    scanned_building(math.isqrt(pixels)).save(rig.folder / "lab.pgm")
    keys = (
        "resolution: 0.05\norigin: [0, 0, 0]\nnegate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196"
    )
    yield from using(rig, rig.write("lab.yaml", f"image: lab.pgm\n{keys}\n"))


@feature("a micromouse maze of {} cells", 256, 2560, 25_600)
def micromouse(rig: Rig, cells: int) -> Iterator[Work]:
    side, draw = math.isqrt(cells), random.Random(cells)
    lines = ["o" + "---o" * side]
    for row in range(side):
        # Each cell opens to the right or downwards, which makes a maze with no closed part.
        right = [
            column < side - 1 and (row == side - 1 or draw.random() < 0.5) for column in range(side)
        ]
        lines.append("|" + "".join("    " if opens else "   |" for opens in right))
        lines.append(
            "o" + "".join("---o" if opens or row == side - 1 else "   o" for opens in right)
        )
    yield from using(rig, rig.write("maze.txt", "\n".join(lines) + "\n"))
