"""Populations whose genes are parameters, beside the same with weights, on each kind of robot."""

from collections.abc import Iterator
from typing import Any

import hebbd
import numpy as np

from .rig import Rig, Work, feature
from .rules import SHORT, plastic


def evaluating(name: str, evaluator: hebbd.Evaluator, count: int) -> Work:
    scales = np.random.default_rng(0).uniform(0.5, 1, (count, evaluator.size))
    return Work(name, lambda: evaluator.evaluate(evaluator.initial * scales))


@feature("{} genomes", 10, 100, 1000)
def genomes(rig: Rig, count: int) -> Iterator[Work]:
    damage = [{"tick": 100, "params": {"sensor_loss": 0.3}}]
    rule = {"source": plastic(8)}
    places: dict[str, dict[str, Any]] = {
        "on `hard-maze`": {"map": "hard-maze"},
        "on `kheperax-standard`": {"map": "kheperax-standard"},
        "on a generated track, with damage": {
            "map": "generated",
            "params": SHORT,
            "schedule": damage,
        },
    }
    for name, place in places.items():
        for kind, gene in ("weights", "w"), ("a parameter", "rate"):
            evaluator = hebbd.Evaluator(rule, genes=gene, client=rig.client, **place)
            yield evaluating(f"{kind}, {name}", evaluator, count)
    for kind, gene in ("weights", "A"), ("a parameter", "rate"):
        evaluator = hebbd.Evaluator(
            "library.abcd", "arena", params={"time_limit": 20}, genes=gene, client=rig.client
        )
        yield evaluating(f"{kind}, in the arena", evaluator, count)
