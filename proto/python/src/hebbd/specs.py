"""Puts an experiment's spec into one standard form, so that rule classes can be added to it."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from .rules.base import is_rule, parameters
from .values import Json, plain_params
from .worlds import WORLDS

if TYPE_CHECKING:
    from .client import Client


def _is_sweep(value: Any, default: Any) -> bool:
    """A list is swept, unless it is one value of a parameter whose values are lists."""
    if not isinstance(value, list | range | np.ndarray):
        return False
    if isinstance(default, list | tuple):
        return any(isinstance(item, list | tuple) for item in value)
    return not isinstance(default, np.ndarray) or np.ndim(value) > default.ndim


def axis_values(axis: Any) -> list[Any]:
    if not isinstance(axis, Mapping):
        return [item.item() if isinstance(item, np.generic) else item for item in axis]
    step = axis.get("step", 1)
    count = math.floor((axis["to"] - axis["from"]) / step + 1e-9) + 1
    return [axis["from"] + i * step for i in range(count)]


def _listed(controllers: Any) -> list[Any]:
    return list(controllers) if isinstance(controllers, list | tuple) else [controllers]


def has_classes(experiment: str | Mapping[str, Any], params: Mapping[str, Any] | None) -> bool:
    spec = {} if isinstance(experiment, str) else experiment
    named = [variant.get("controller") for variant in spec.get("variants", [])]
    named += _listed(spec.get("controllers")) + _listed((params or {}).get("controller"))
    return any(map(is_rule, named))


def spec_of(client: Client, experiment: str | Mapping[str, Any]) -> Json:
    """A copy of the spec, or the spec of a built-in experiment, or an empty one for a world."""
    if isinstance(experiment, str):
        specs = {spec["name"]: spec for spec in client.call("experiment.specs")["specs"]}
        if experiment not in specs and experiment not in WORLDS:
            client.start(experiment)  # the daemon refuses it, and suggests the nearest name
        experiment = specs.get(experiment, {"name": experiment, "world": experiment})
    spec = dict(experiment)
    spec["params"], spec["axes"] = plain_params(spec.get("params")), dict(spec.get("axes", {}))
    return spec


def list_variants(client: Client, spec: Json, params: Json) -> None:
    """Gives the spec `variants`, however it names its controllers."""
    if "controller" in params:
        spec["controllers"] = params.pop("controller")
    if "variants" in spec and "controllers" in spec:
        raise ValueError("give controllers or variants, not both")
    first = client.world(spec["world"])["controllers"][0]["name"]
    listed = [{"controller": one} for one in _listed(spec.pop("controllers", first))]
    spec["variants"] = [{"controller": first, **one} for one in spec.get("variants", listed)]


def set_params(spec: Json, params: Json) -> None:
    """Puts each parameter under the spec's `params` or `axes`, as `experiment.start` does."""
    defaults: Json = {}
    for variant in spec["variants"]:
        if is_rule(variant["controller"]):
            defaults |= parameters(variant["controller"])
    for name, value in params.items():
        if name == "schedule":
            spec[name] = value
            continue
        if name.startswith("schedule.") and not _is_sweep(value, None):
            value = [value]  # a scheduled value is always an axis
        for section in spec["params"], spec["axes"]:
            section.pop(name, None)
        spec["axes" if _is_sweep(value, defaults.get(name)) else "params"][name] = value
    if "episodes" in params:
        spec.pop("episodes", None)


def name_of(variant: Json) -> str:
    controller = variant["controller"]
    name = controller.__name__ if is_rule(controller) else controller
    return str(variant.get("name", name))
