"""Completes an experiment in which some rules must run in Python.

The daemon has run the experiment with a placeholder for each such rule. Here the rule's trials are
run on the same conditions and seeds, and their rows replace those of the placeholder.
"""

from __future__ import annotations

import warnings
from functools import partial
from typing import Any

from ..experiment import Experiment
from ..progress import trials_bar
from ..replay import Replay
from ..results import Results
from ..values import Floats, Json, Schedule, given
from .base import Trial, parameters, with_parameters
from .episodes import Record, run_trials
from .placeholder import locked
from .remote_world import RemoteWorld, interface_of
from .variants import RuleVariant

_TRIALS_AT_ONCE = 50


class PythonRuns:
    def __init__(self, experiment: Experiment, results: Results, progress: bool) -> None:
        self._experiment, self._results, self._progress = experiment, results, progress
        self._client, self._spec = results.client, results.summary["spec"]
        self._world = RemoteWorld(self._client, self._spec["world"], self._spec["map"])
        self._coordinates = [
            condition["coordinates"] for condition in results.summary["conditions"]
        ]
        self._rows: dict[int, list[Json]] = {}  # by condition
        for row in results.rows:
            self._rows.setdefault(row["condition"], []).append(row)
        fields = self._client.controller(self._world.name, "client")["fields"]
        names = {field["name"] for field in fields} - {"seed"}
        self._measures = [name for name in results.columns if name in names]
        self._replays: dict[tuple[int, int], Replay] = {}

    def _conditions_of(self, variant: str) -> list[int]:
        return [i for i, at in enumerate(self._coordinates) if at["variant"] == variant]

    def _session_spec(self, condition: int) -> tuple[Json, int]:
        """The parameters of `session.create` for a condition, without a seed, and its episodes."""
        found = self._client.call(
            "experiment.trial", experiment=self._experiment.id, condition=condition, trial=0
        )
        del found["create"]["seed"]
        return found["create"], found["episodes"]

    def _twin_condition(self, condition: int, variant: RuleVariant) -> int | None:
        """The twin's condition that agrees with this one on the most axes."""
        if variant.twin is None:
            return None
        at = self._coordinates[condition] | variant.labels
        return max(
            self._conditions_of(variant.twin),
            key=lambda i: sum(
                self._coordinates[i][axis] == at[axis] for axis in self._spec["axes"]
            ),
        )

    def _twin_weights(self, create: Json, seed: int) -> dict[str, Floats]:
        with self._client.create(**create, seed=seed, temporary=True) as session:
            return dict(session["network"])

    def _check_schedule(self, schedule: Schedule, variant: RuleVariant) -> None:
        for number, entry in enumerate(schedule):
            for name in entry.get("params", {}):
                if name == "train_ticks" or name not in self._world.params:
                    raise ValueError(
                        f"schedule[{number}] changes {name}, which a schedule can do only for a "
                        f"compiled rule, and {variant.entry['name']} runs in Python"
                    )

    def _run(self, condition: int, variant: RuleVariant, bar: Any) -> list[Record]:
        create, episodes = self._session_spec(condition)
        self._check_schedule(create.get("schedule", []), variant)
        own = {k: v for k, v in create["params"].items() if k not in self._world.params}
        own |= variant.python_params
        create |= {"controller": "client", "params": self._world.select_params(create["params"])}
        rule = with_parameters(
            variant.rule, {k: own[k] for k in own if k in parameters(variant.rule)}
        )
        twin = self._twin_condition(condition, variant)
        twin_spec = None if twin is None else self._session_spec(twin)[0]
        rows = self._rows[condition]
        if twin is not None and not self._spec.get("paired"):
            for row, twin_row in zip(rows, self._rows[twin], strict=True):
                row["seed"] = twin_row["seed"]

        records: list[Record] = []
        for first in range(0, len(rows), _TRIALS_AT_ONCE):
            seeds = [row["seed"] for row in rows[first : first + _TRIALS_AT_ONCE]]
            made = self._client.call("group.create", **create, count=len(seeds), temporary=True)
            with self._client.group(made["group"]) as group:
                interface = interface_of(group.sessions[0], self._world.name)
                interface.twin_params = twin_spec["params"] if twin_spec else {}

                def make_trial(seed: int) -> Trial:
                    trial = interface.trial(seed, own)  # noqa: B023
                    if twin_spec:
                        trial.twin_weights = partial(self._twin_weights, twin_spec, seed)
                    return trial

                records += run_trials(
                    group, rule, interface, make_trial, seeds, episodes, self._measures
                )
            bar.update(len(seeds))
        for row, record in zip(rows, records, strict=True):
            kept = {name: row[name] for name in ("condition", "trial", "seed")}
            row |= dict.fromkeys(row) | kept | self._coordinates[condition] | record.ending
            if "reward" in self._results.summary["measures"]:
                row["reward"] = record.reward
            self._replays[condition, row["trial"]] = Replay(create, record.episodes)
        return records

    def fill_in(self, variants: list[RuleVariant]) -> Results:
        replaced: set[int] = set()
        for variant in variants:
            name = variant.entry["name"]
            conditions = self._conditions_of(name)
            replaced.update(conditions)
            total = sum(len(self._rows[i]) for i in conditions)
            with trials_bar(name, total, self._progress) as bar:
                records = [record for i in conditions for record in self._run(i, variant, bar)]
            if causes := [record.divergence for record in records if record.divergence]:
                message = f"{name} diverged in {len(causes)} of {total} trials"
                warnings.warn(f"{message}; in the first, {causes[0]}", stacklevel=3)
        results = self._results
        results.summary, results.replays = self._summary(replaced), self._replays
        names = {variant.entry["name"] for variant in variants}
        results.summary["spec"] = locked(results.summary["spec"], names)
        return results

    def _summary(self, replaced: set[int]) -> Json:
        """A new summary of all rows. The daemon's own conditions keep their curves and paths."""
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
