"""Your learning rule beside the built-in controllers, on the same seeds and in the same table."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import nullcontext
from typing import Any

from .client import Client, Map, connect
from .results import Results
from .rules.base import is_rule, world_of
from .rules.compiling import Controller
from .rules.python_runs import PythonRuns
from .rules.variants import expand
from .specs import list_variants, set_params, spec_of
from .values import Schedule, given, plain_params
from .worlds import DEFAULT_WORLD, world_named


def compare(
    *rules: Controller,
    world: str | None = None,
    experiment: str | Mapping[str, Any] | None = None,
    trials: int | None = None,
    seed: int | None = None,
    params: Mapping[str, Any] | None = None,
    map: Map | None = None,
    schedule: Schedule | None = None,
    native: bool | None = None,
    twin: str | None = None,
    client: Client | None = None,
    progress: bool = True,
) -> Results:
    """Runs rules beside built-in controllers, on the same seeds.

    If you give only classes, they are added to an experiment. By default, that is the experiment of
    the paper of `world`, and `world` is the maze. If you also give names of controllers, only what
    you give is run, and each is compared with the first.

    A Rule is compiled if it can be, and otherwise runs in Python. `native=True` requires the first,
    and `native=False` the second. A MazeRule or an ArenaRule runs in Python unless `native` is
    True. It gets the world's parameters from the variant that `twin` names, by default the first.
    The other arguments are those of Client.start.
    """
    classes: list[Any] = [rule for rule in rules if is_rule(rule)]
    world = _world_for(rules, world)
    only_given = experiment is None and len(classes) < len(rules)
    if only_given:
        experiment = world or DEFAULT_WORLD
    elif experiment is None:
        defaults = world_named(world or DEFAULT_WORLD)
        experiment = defaults.paper_experiment
        trials = defaults.paper_trials if trials is None else trials
    assert experiment is not None
    with nullcontext(client) if client else connect() as client:
        spec, changes = spec_of(client, experiment), plain_params(params)
        if world not in (None, spec["world"]):
            raise ValueError(f"the experiment is in the {spec['world']}, and not in the {world}")
        list_variants(client, spec, changes)
        added = [{"controller": rule} for rule in rules]
        spec["variants"] = added if only_given else spec["variants"] + added
        set_params(spec, changes)
        spec |= given(trials=trials, seed=seed, map=map, schedule=schedule)
        # A MazeRule or an ArenaRule in Python takes the seeds of its twin. If all the classes are
        # of that kind, the experiment is not paired, so its other variants keep their usual seeds.
        if native or not classes or not all(world_of(rule) for rule in classes):
            spec.setdefault("paired", True)
        spec, variants = expand(client, spec, native, twin)
        in_python = [variant for variant in variants if not variant.is_compiled]
        if in_python and spec.get("summaries_only"):
            raise ValueError("a rule that runs in Python cannot be used with `summaries_only`")
        started = client.start(spec)
        try:
            results = started.wait(progress=progress)
            if in_python:
                results = PythonRuns(started, results, progress).fill_in(in_python)
        finally:
            started.delete()
        results.labels = {one.entry["name"]: one.labels for one in variants if one.labels}
        return results


def _world_for(rules: tuple[Any, ...], world: str | None) -> str | None:
    if not rules or not all(is_rule(rule) or isinstance(rule, str | Mapping) for rule in rules):
        raise TypeError("compare takes subclasses of hebbd.Rule, and names of controllers")
    if world is not None:
        world_named(world)  # which refuses an unknown name
    worlds = {world_of(rule) for rule in rules if is_rule(rule)} - {None}
    if len(worlds) > 1:
        raise TypeError("compare takes subclasses of MazeRule or of ArenaRule, but not of both")
    if world and worlds - {world}:
        raise ValueError(f"these rules are for the {worlds.pop()}, and not the {world}")
    return world or next(iter(worlds), None)
