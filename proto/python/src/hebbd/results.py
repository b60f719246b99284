"""An experiment's results as tables, and any of its trials as a session."""

from __future__ import annotations

import copy
import json
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .errors import Conflict
from .notebook import figures
from .replay import Replay, run_trial
from .rules.placeholder import unlocked
from .rules.remote_world import RemoteWorld
from .session import Session
from .values import Json, given

if TYPE_CHECKING:
    import pandas as pd

    from .client import Client

PAGE_ROWS = 10000
_ESTIMATE = ("mean", "low", "high", "count")


@dataclass(repr=False)
class Results:
    """What `hebbd run` would write: a row for each trial, their summary, and the report."""

    client: Client
    summary: Json
    columns: list[str]
    rows: list[Json]
    # For each variant, the values of its swept parameters that are not numbers. The files lack
    # them.
    labels: dict[str, Json] = field(default_factory=dict)
    replays: dict[tuple[int, int], Replay] = field(default_factory=dict)  # by condition and trial

    def _labelled(self, table: pd.DataFrame) -> pd.DataFrame:
        for name in dict.fromkeys(name for labels in self.labels.values() for name in labels):
            cells = [self.labels.get(variant, {}).get(name) for variant in table["variant"]]
            if name in table:
                table[name] = [
                    y if x is None else x for x, y in zip(cells, table[name], strict=True)
                ]
            else:
                table.insert(2, name, cells)
        return table

    def _table(self, rows: list[tuple[Json, Json]], columns: list[str]) -> pd.DataFrame:
        """Each row has a condition's coordinates, and then its cells for `columns`."""
        import pandas as pd

        places = [condition["coordinates"] for condition, _ in rows]
        left = self._labelled(pd.DataFrame(places, columns=self.summary["coordinates"]))
        # A rule's parameter may have a name such as `low`.
        left = left.rename(columns={name: f"{name}_param" for name in columns})
        return left.join(pd.DataFrame([cells for _, cells in rows], columns=columns))

    def _variant_of(self, place: Mapping[str, Any]) -> Json:
        variants: dict[str, Json] = {one["name"]: one for one in self.summary["spec"]["variants"]}
        name = str(place.get("variant", place["controller"]))
        # trials.csv has an apostrophe before a name that a spreadsheet would take for a formula.
        return variants.get(name) or variants[name.removeprefix("'")]

    def _how_it_ran(self, place: Json) -> str:
        if place["controller"] == "client":
            return "python"
        controller = self._variant_of(place)["controller"]
        return "built-in" if isinstance(controller, str) and "." not in controller else "compiled"

    def __getstate__(self) -> Json:
        # Pickled results get passed around, so they must never hold the user's token.
        client = type(self.client)(self.client.connection.clone_without_token())
        return self.__dict__ | {"client": client}

    @cached_property
    def trials(self) -> pd.DataFrame:
        """The table of trials.csv."""
        import pandas as pd  # only when needed, since it takes longer to import than all the rest

        return self._labelled(pd.DataFrame(self.rows, columns=self.columns))

    @cached_property
    def rates(self) -> pd.DataFrame:
        """A row for each condition, with the share of its trials that had each outcome.

        If there are rules, the column `ran` says how each ran: "compiled" or "python".
        """
        conditions = self.summary["conditions"]
        ran_as = [self._how_it_ran(condition["coordinates"]) for condition in conditions]
        rows = [
            (
                condition,
                {"ran": how, "trials": condition["trials"]}
                | {name: rate["rate"] for name, rate in condition["outcomes"].items()},
            )
            for condition, how in zip(conditions, ran_as, strict=True)
        ]
        ran = [] if set(ran_as) == {"built-in"} else ["ran"]
        return self._table(rows, [*ran, "trials", *conditions[0]["outcomes"]])

    @cached_property
    def means(self) -> pd.DataFrame:
        """A row for each condition and each outcome or measure, which the column `of` names.

        `low` and `high` are the ends of the mean's 95% interval. An outcome's mean is its rate.
        """
        rows = []
        for condition in self.summary["conditions"]:
            count = {"count": condition["trials"]}
            for name, rate in condition["outcomes"].items():
                rows.append((condition, rate | count | {"of": name, "mean": rate["rate"]}))
            for name, measure in condition["measures"].items():
                rows.append((condition, measure | {"of": name}))
        return self._table(rows, ["of", *_ESTIMATE])

    @cached_property
    def curves(self) -> pd.DataFrame:
        """As `means`, for the fields of the spec's `curves`, with a row for each `tick`."""
        rows = [
            (condition, {"of": name, "tick": tick} | {key: curve[key][i] for key in _ESTIMATE})
            for condition in self.summary["conditions"]
            for name, curve in condition.get("curves", {}).get("fields", {}).items()
            for i, tick in enumerate(condition["curves"]["ticks"])
        ]
        return self._table(rows, ["of", "tick", *_ESTIMATE])

    @cached_property
    def differences(self) -> pd.DataFrame:
        """In a paired experiment, each later variant's outcomes and measures minus the first's.

        `low` and `high` are the ends of the difference's 95% interval.
        """
        rows = [
            (condition, gap | {"of": name, "difference": gap.get("mean"), "pairs": gap["count"]})
            for condition in self.summary["conditions"]
            for part in ("outcomes", "measures")
            for name, gap in condition.get("difference", {}).get(part, {}).items()
        ]
        return self._table(rows, ["of", "difference", "low", "high", "pairs"])

    def open(
        self, row: int | pd.Series[Any] | Json, *, name: str | None = None, temporary: bool = False
    ) -> Session:
        """Runs one trial again, and returns its session. Give a row of `trials`, or its index."""
        cells = self._cells_of(row)
        options = given(seed=int(cells["seed"]), name=name, temporary=temporary)
        if cells["controller"] == "client":
            session = self._replay_of(cells).run(self.client, **options)
        else:
            create = self._create_for(cells)
            episodes = int(create["params"].pop("episodes"))
            session = run_trial(self.client, create | options, episodes)
        if session["hash"] != cells["hash"]:
            session.delete()
            raise Conflict("the trial ended with another hash, so its row or its map has changed")
        return session

    def _cells_of(self, row: Any) -> Json:
        import pandas as pd

        if isinstance(row, Integral):
            row = self.trials.loc[int(row)]
        if not isinstance(row, pd.Series | Mapping):
            raise TypeError(f"open takes one row of trials or its index, not {type(row).__name__}")
        return {str(key): cell for key, cell in row.items()}

    def _replay_of(self, cells: Json) -> Replay:
        for row in self.rows:
            if all(row[key] == cells[key] for key in ("variant", "seed", "hash")):
                return self.replays[row["condition"], row["trial"]]
        raise ValueError("this trial ran in Python, so only the results of `compare` can open it")

    def _create_for(self, row: Mapping[str, Any]) -> Json:
        spec, variant = self.summary["spec"], self._variant_of(row)
        known = RemoteWorld(self.client, spec["world"]).parameters_of(variant["controller"])
        place = {key: row[key] for key in self.summary["coordinates"]}  # NaN is sent as null
        params = spec["params"] | variant.get("params", {}) | place
        params = {key: value for key, value in params.items() if key in {*known, "episodes"}}
        schedule = copy.deepcopy(variant.get("schedule", spec.get("schedule", [])))
        for number, entry in enumerate(schedule):
            entry["tick"] = int(place.get(f"schedule.{number}.tick", entry["tick"]))
            if "params" in entry:
                entry["params"] = {k: v for k, v in entry["params"].items() if k in known}
            for part, prefix in ("params", ""), ("pose", "pose."):
                for key, value in entry.get(part, {}).items():
                    entry[part][key] = place.get(f"schedule.{number}.{prefix}{key}", value)
        create = given(world=spec["world"], controller=variant["controller"], map=spec.get("map"))
        return create | given(params=params, schedule=schedule or None)

    def save(self, folder: Path | str) -> None:
        """Writes trials.csv, summary.json and report.html."""
        spec = unlocked(self.summary["spec"])
        report = partial(self.client.call, "experiment.report", spec=spec)
        files = report(rows=[], summary=self.summary)
        header = files["csv"]
        pages = (self.rows[i : i + PAGE_ROWS] for i in range(0, len(self.rows), PAGE_ROWS))
        lines = "".join(report(rows=page)["csv"].removeprefix(header) for page in pages)
        Path(folder).mkdir(parents=True, exist_ok=True)
        for name, text in (
            ("trials.csv", header + lines),
            ("summary.json", json.dumps(self.summary, ensure_ascii=False) + "\n"),
            ("report.html", files["html"]),
        ):
            (Path(folder) / name).write_bytes(text.encode())

    def __repr__(self) -> str:
        return repr(self.rates)

    def _repr_html_(self) -> str:
        table = self.rates.to_html(index=False, max_rows=60)
        return table + figures(self.client.connection, self.summary)


class SavedResults(Results):
    """Made by Client.load. Its rows stay in their file until `trials` is asked for."""

    def __init__(self, client: Client, folder: Path) -> None:
        super().__init__(client, json.loads((folder / "summary.json").read_bytes()), [], [])
        self._folder = folder

    @cached_property
    def trials(self) -> pd.DataFrame:
        from .trials_csv import read_trials  # which imports pandas

        numeric_columns = self.rates.select_dtypes("number").columns
        return read_trials(self._folder / "trials.csv", self.summary, numeric_columns)

    def save(self, folder: Path | str) -> None:
        if Path(folder).resolve() != self._folder.resolve():
            shutil.copytree(self._folder, folder, dirs_exist_ok=True)
