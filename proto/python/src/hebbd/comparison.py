"""Your learning rule beside the built-in controllers, on the same seeds and in the same table."""

import csv
from collections.abc import Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Any

from tqdm.auto import tqdm

from .client import Client, Map, connect
from .experiment import Experiment
from .protocols import run_episodes
from .results import Results
from .rules import ArenaRule, MazeRule, Trial
from .values import Floats, Json, given

Rule = type[MazeRule] | type[ArenaRule]

# Each world's experiment, and how many trials of it take Python a minute or two.
_DEFAULTS = {"maze": ("maze-variants", 100), "arena": ("arena-success", 10)}
_TRIALS_AT_ONCE = 50


@dataclass
class Condition:
    """One of the twin's conditions, which a rule is to run too."""

    create: Json  # for a session of the twin, without a seed
    params: Json  # all of them, resolved
    episodes: int
    seeds: list[int]


def compare(
    *rules: Rule,
    experiment: str | Mapping[str, Any] | None = None,
    trials: int | None = None,
    seed: int | None = None,
    params: Mapping[str, Any] | None = None,
    map: Map | None = None,
    twin: str | None = None,
    client: Client | None = None,
    progress: bool = True,
) -> Results:
    """Runs an experiment, by default the paper's, with each rule as one more variant.

    A rule gets the seeds and the world of the variant named `twin`, by default the first. The
    other arguments are those of Client.start.
    """
    world = _world_of(rules)
    if experiment is None:
        experiment, trials = _DEFAULTS[world][0], trials or _DEFAULTS[world][1]
    with nullcontext(client) if client else connect() as client:
        started = client.start(experiment, trials=trials, seed=seed, params=params, map=map)
        try:
            if started.status()["world"] != world:
                raise ValueError(f"these rules are for the {world}, and the experiment is not")
            comparison = Comparison(started, started.wait(progress=progress), twin)
        finally:
            started.delete()
        for rule in rules:
            comparison.add(rule, progress)
        return comparison.results()


def _world_of(rules: tuple[Rule, ...]) -> str:
    for world, base in ("maze", MazeRule), ("arena", ArenaRule):
        if rules and all(isinstance(rule, type) and issubclass(rule, base) for rule in rules):
            return world
    raise TypeError("compare takes subclasses of MazeRule, or else subclasses of ArenaRule")


class Comparison:
    def __init__(self, experiment: Experiment, built_in: Results, twin: str | None) -> None:
        self._client, self._built_in = built_in.client, built_in
        self._rows: list[Json] = []  # of the rules
        if not built_in.rows:
            raise ValueError("a comparison needs the trials' rows, so not `summaries_only`")
        self._spec = built_in.summary["spec"]
        self._condition_count = len(built_in.summary["conditions"])
        variants = {variant["name"]: variant for variant in self._spec["variants"]}
        if (twin := twin or next(iter(variants))) not in variants:
            raise ValueError(f"twin must be one of {', '.join(variants)}")
        self._twin = variants[twin]

        offered = self._client.controller(self._spec["world"], "client")
        self._defaults = {param["name"]: param["default"] for param in offered["params"]}
        fields = {field["name"] for field in offered["fields"]}
        self._measures = [name for name in built_in.columns if name in fields]
        self._conditions = list(self._read_conditions(experiment, built_in.summary["conditions"]))

    def _read_conditions(self, experiment: Experiment, found: list[Json]) -> Iterator[Condition]:
        """An axis that only the twin has counts for its first value."""
        seeds: dict[int, list[int]] = {}
        for row in self._built_in.rows:
            seeds.setdefault(row["condition"], []).append(row["seed"])
        seen = set()
        for index, condition in enumerate(found):
            at = condition["coordinates"]
            place = tuple(at[name] for name in at if name in self._defaults or name == "episodes")
            if at.get("variant", at["controller"]) != self._twin["name"] or place in seen:
                continue
            seen.add(place)
            opening = self._client.call(
                "experiment.trial", experiment=experiment.id, condition=index, trial=0
            )
            create = opening["create"] | {"temporary": True}
            del create["seed"]
            with self._client.create(**create) as session:
                yield Condition(create, session["params"], opening["episodes"], seeds[index])

    def _shared(self, params: Json) -> Json:
        """Those that a client session has too."""
        return {name: value for name, value in params.items() if name in self._defaults}

    def add(self, rule: Rule, progress: bool) -> None:
        name, variants = rule.__name__, self._spec["variants"]
        while any(variant["name"] == name for variant in variants):
            name += "'"
        own = {
            key: value
            for key, value in self._shared(self._conditions[0].params).items()
            if value != self._defaults[key] and key not in self._spec.get("axes", {})
        }
        twins = self._twin.get("params", {})
        own |= self._shared(twins) | given(episodes=twins.get("episodes"))
        variants.append({"name": name, "controller": "client", "params": own})

        total = sum(len(condition.seeds) for condition in self._conditions)
        with tqdm(desc=name, total=total, unit="trial", disable=not progress) as bar:
            for condition in self._conditions:
                for first in range(0, len(condition.seeds), _TRIALS_AT_ONCE):
                    self._rows += (rows := self._run(rule, condition, first))
                    bar.update(len(rows))
                self._condition_count += 1

    def _twin_weights(self, condition: Condition, seed: int) -> dict[str, Floats]:
        with self._client.create(**condition.create, seed=seed) as session:
            return dict(session["network"])

    def _run(self, rule: Rule, condition: Condition, first: int) -> list[Json]:
        seeds = condition.seeds[first : first + _TRIALS_AT_ONCE]
        spec: Json = dict(
            condition.create, controller="client", params=self._shared(condition.params)
        )
        with self._client.create_group(**spec, count=len(seeds)) as group:
            size = group.sessions[0]["observation_space"]["size"]
            learners = [
                rule(
                    Trial(
                        seed,
                        dict(condition.params),
                        size,
                        partial(self._twin_weights, condition, seed),
                    )
                )
                for seed in seeds
            ]
            train_ticks = condition.params.get("train_ticks", 0)
            endings = run_episodes(
                group, learners, seeds, condition.episodes, train_ticks, self._measures
            )
        return [
            {name: ending[name] for name in self._measures}
            | {"condition": self._condition_count, "trial": first + i, "seed": seeds[i]}
            for i, ending in enumerate(endings)
        ]

    def results(self) -> Results:
        """The daemon sums up the rules' rows, and the built-in variants keep what they had."""
        files = self._client.call("experiment.report", spec=self._spec, rows=self._rows)
        summary, before = files["summary"], self._built_in.summary
        for condition, known in zip(summary["conditions"], before["conditions"], strict=False):
            condition |= known | {"coordinates": condition["coordinates"]}
        summary |= given(scenes=before.get("scenes"), paths=before.get("paths"))
        summary["done"] += before["done"]
        places = [condition["coordinates"] for condition in summary["conditions"]]
        rows = [row | places[row["condition"]] for row in self._built_in.rows + self._rows]
        return Results(self._client, summary, next(csv.reader(files["csv"].splitlines())), rows)
