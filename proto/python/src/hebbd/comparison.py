"""Your learning rule beside the built-in controllers, on the same seeds and in the same table."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from contextlib import nullcontext
from functools import partial
from typing import Any

from .client import Client, Map, connect
from .experiment import Experiment
from .progress import trials_bar
from .results import Replay, Results
from .rules.base import Trial, is_rule, parameters, with_parameters
from .rules.compiling import Controller, World, plain_params, setting_of, world_of
from .rules.episodes import Record, run_trials
from .rules.placeholder import locked
from .rules.variants import RuleVariant, expand
from .specs import list_variants, set_params, spec_of
from .values import Floats, Json, Schedule, given

# Each world's experiment, and how many trials of it take Python a minute or two.
_DEFAULTS = {"maze": ("maze-variants", 100), "arena": ("arena-success", 10)}
_TRIALS_AT_ONCE = 50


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

    Given only classes, it adds them to an experiment: by default the paper's for the `world`, which
    by default is the maze. If names of controllers are among them, it runs only what is given, and
    each is compared with the first.

    A Rule is compiled if it can be, and otherwise runs in Python. `native` forces either way. A
    MazeRule or an ArenaRule gets the world of the variant named `twin`, by default the first. The
    other arguments are those of Client.start.
    """
    classes: list[Any] = [rule for rule in rules if is_rule(rule)]
    world = _world_for(rules, world)
    only_given = experiment is None and len(classes) < len(rules)
    if only_given:
        experiment = world or "maze"
    elif experiment is None:
        experiment, default_trials = _DEFAULTS[world or "maze"]
        trials = trials or default_trials
    assert experiment is not None
    with nullcontext(client) if client else connect() as client:
        spec, changes = spec_of(client, experiment), plain_params(params)
        if world not in (None, spec["world"]):
            raise ValueError(f"these rules are for the {world}, and the experiment is not")
        list_variants(client, spec, changes)
        added = [{"controller": rule} for rule in rules]
        spec["variants"] = added if only_given else spec["variants"] + added
        set_params(spec, changes)
        spec |= given(trials=trials, seed=seed, map=map, schedule=schedule)
        # Alone, a MazeRule or an ArenaRule takes its twin's seeds, and leaves the others theirs.
        if native or not classes or not all(world_of(rule) for rule in classes):
            spec.setdefault("paired", True)
        spec, variants = expand(client, spec, native, twin)
        in_python = [variant for variant in variants if not variant.is_compiled]
        if in_python and spec.get("summaries_only"):
            raise ValueError("a rule in Python needs the trials' rows, so not `summaries_only`")
        started = client.start(spec)
        try:
            results = started.wait(progress=progress)
            if in_python:
                results = _PythonRuns(started, results, progress).fill_in(in_python)
        finally:
            started.delete()
        results.labels = {one.entry["name"]: one.labels for one in variants if one.labels}
        return results


def _world_for(rules: tuple[Any, ...], world: str | None) -> str | None:
    if not rules or not all(is_rule(rule) or isinstance(rule, str | Mapping) for rule in rules):
        raise TypeError("compare takes subclasses of hebbd.Rule, and names of controllers")
    if world not in (None, *_DEFAULTS):
        raise ValueError(f"world must be {' or '.join(_DEFAULTS)}, not {world!r}")
    worlds = {world_of(rule) for rule in rules if is_rule(rule)} - {None}
    if len(worlds) > 1:
        raise TypeError("compare takes subclasses of MazeRule or of ArenaRule, but not of both")
    if world and worlds - {world}:
        raise ValueError(f"these rules are for the {worlds.pop()}, and not the {world}")
    return world or next(iter(worlds), None)


class _PythonRuns:
    """Runs in Python the trials that the daemon gave to placeholders, and replaces their rows."""

    def __init__(self, experiment: Experiment, results: Results, progress: bool) -> None:
        self._experiment, self._results, self._progress = experiment, results, progress
        self._client, self._spec = results.client, results.summary["spec"]
        self._world = World(self._client, self._spec["world"], self._spec["map"])
        self._places = [condition["coordinates"] for condition in results.summary["conditions"]]
        self._rows: dict[int, list[Json]] = {}  # by condition
        for row in results.rows:
            self._rows.setdefault(row["condition"], []).append(row)
        fields = self._client.controller(self._world.name, "client")["fields"]
        names = {field["name"] for field in fields} - {"seed"}
        self._measures = [name for name in results.columns if name in names]
        self._replays: dict[tuple[int, int], Replay] = {}

    def _conditions_of(self, variant: str) -> list[int]:
        return [i for i, at in enumerate(self._places) if at["variant"] == variant]

    def _opening(self, condition: int) -> tuple[Json, int]:
        """What creates a session of that condition, less its seed, and its number of episodes."""
        found = self._client.call(
            "experiment.trial", experiment=self._experiment.id, condition=condition, trial=0
        )
        del found["create"]["seed"]
        return found["create"], found["episodes"]

    def _twin_condition(self, condition: int, about: RuleVariant) -> int | None:
        if about.twin is None:
            return None
        at = self._places[condition] | about.labels
        return max(
            self._conditions_of(about.twin),
            key=lambda i: sum(self._places[i][axis] == at[axis] for axis in self._spec["axes"]),
        )

    def _twin_weights(self, create: Json, seed: int) -> dict[str, Floats]:
        with self._client.create(**create, seed=seed, temporary=True) as session:
            return dict(session["network"])

    def _check_schedule(self, schedule: Schedule, about: RuleVariant) -> None:
        for number, entry in enumerate(schedule):
            for name in entry.get("params", {}):
                if name == "train_ticks" or name not in self._world.params:
                    raise ValueError(
                        f"schedule[{number}] changes {name}, which a schedule can do only for a "
                        f"compiled rule, and {about.entry['name']} runs in Python"
                    )

    def _run(self, condition: int, about: RuleVariant, bar: Any) -> list[Record]:
        create, episodes = self._opening(condition)
        self._check_schedule(create.get("schedule", []), about)
        own = {k: v for k, v in create["params"].items() if k not in self._world.params}
        own |= about.values
        create |= {"controller": "client", "params": self._world.own(create["params"])}
        rule = with_parameters(about.rule, {k: own[k] for k in own if k in parameters(about.rule)})
        twin = self._twin_condition(condition, about)
        twins = None if twin is None else self._opening(twin)[0]
        rows = self._rows[condition]
        if twin is not None and not self._spec.get("paired"):
            for row, twins_row in zip(rows, self._rows[twin], strict=True):
                row["seed"] = twins_row["seed"]

        records: list[Record] = []
        for first in range(0, len(rows), _TRIALS_AT_ONCE):
            seeds = [row["seed"] for row in rows[first : first + _TRIALS_AT_ONCE]]
            made = self._client.call("group.create", **create, count=len(seeds), temporary=True)
            with self._client.group(made["group"]) as group:
                setting = setting_of(group.sessions[0], self._world.name)
                setting.twin_params = twins["params"] if twins else {}

                def make_trial(seed: int) -> Trial:
                    trial = setting.trial(seed, own)  # noqa: B023
                    if twins:
                        trial.twin_weights = partial(self._twin_weights, twins, seed)
                    return trial

                records += run_trials(
                    group, rule, setting, make_trial, seeds, episodes, self._measures
                )
            bar.update(len(seeds))
        for row, record in zip(rows, records, strict=True):
            kept = {name: row[name] for name in ("condition", "trial", "seed")}
            row |= dict.fromkeys(row) | kept | self._places[condition] | record.ending
            self._replays[condition, row["trial"]] = Replay(create, record.episodes)
        return records

    def fill_in(self, variants: list[RuleVariant]) -> Results:
        replaced: set[int] = set()
        for about in variants:
            name = about.entry["name"]
            conditions = self._conditions_of(name)
            replaced.update(conditions)
            total = sum(len(self._rows[i]) for i in conditions)
            with trials_bar(name, total, self._progress) as bar:
                records = [record for i in conditions for record in self._run(i, about, bar)]
            if causes := [record.divergence for record in records if record.divergence]:
                message = (
                    f"{name} diverged in {len(causes)} of {total} trials, first as {causes[0]}"
                )
                warnings.warn(message, stacklevel=3)
        results = self._results
        results.summary, results.replays = self._summary(replaced), self._replays
        names = {about.entry["name"] for about in variants}
        results.summary["spec"] = locked(results.summary["spec"], names)
        return results

    def _summary(self, replaced: set[int]) -> Json:
        """The daemon sums up all rows, and its own conditions keep what no row holds."""
        before = self._results.summary
        report = self._client.call("experiment.report", spec=self._spec, rows=self._results.rows)
        summary: Json = report["summary"]
        for i, condition in enumerate(summary["conditions"]):
            if i not in replaced:
                condition |= before["conditions"][i] | given(difference=condition.get("difference"))
        if "paths" in before:
            paths = [path for path in before["paths"] if path["condition"] not in replaced]
            summary |= {"scenes": before["scenes"], "paths": paths}
        return summary
