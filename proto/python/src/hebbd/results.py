"""An experiment's results as tables, and any of its trials as a session."""

from __future__ import annotations

import json
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .errors import Conflict
from .notebook import figures
from .session import Session
from .values import Json, given

if TYPE_CHECKING:
    import pandas as pd

    from .client import Client

PAGE_ROWS = 10000


def run_trial(client: Client, create: Json, episodes: int) -> Session:
    session = client.create(**create)
    session.finish()
    for _ in range(1, episodes):
        session.reset(keep_weights=True)
        session.finish()
    return session


@dataclass(repr=False)
class Results:
    """What `hebbd run` would write: a row for each trial, their summary, and the report."""

    client: Client
    summary: Json
    columns: list[str]
    rows: list[Json]

    def __getstate__(self) -> Json:
        # Pickled results get passed around, so they must never hold the user's token.
        client = type(self.client)(self.client.connection.without_token())
        return self.__dict__ | {"client": client}

    @cached_property
    def trials(self) -> pd.DataFrame:
        """The table of trials.csv."""
        import pandas as pd  # only when needed, since it takes longer to import than all the rest

        return pd.DataFrame(self.rows, columns=self.columns)

    @cached_property
    def rates(self) -> pd.DataFrame:
        """A row for each condition, with the share of its trials that had each outcome."""
        import pandas as pd

        return pd.DataFrame(
            condition["coordinates"]
            | {"trials": condition["trials"]}
            | {name: rate["rate"] for name, rate in condition["outcomes"].items()}
            for condition in self.summary["conditions"]
        )

    def open(
        self, row: int | pd.Series[Any] | Json, *, name: str | None = None, temporary: bool = False
    ) -> Session:
        """A row of `trials`, or its index, as a session that has been run to its end."""
        spec, cells = self.summary["spec"], self._cells_of(row)
        if cells["controller"] == "client":
            raise ValueError("this trial is of a rule that ran in Python, so it cannot be rerun")
        params = self._params_of(cells)
        episodes = int(params.pop("episodes"))
        create = given(world=spec["world"], controller=cells["controller"], map=spec.get("map"))
        create |= given(params=params, seed=int(cells["seed"]), name=name, temporary=temporary)
        session = run_trial(self.client, create, episodes)
        if session["hash"] != cells["hash"]:
            session.delete()
            raise Conflict("the trial ended with another hash: its row or its map has changed")
        return session

    def _cells_of(self, row: Any) -> Json:
        import pandas as pd

        if isinstance(row, Integral):
            row = self.trials.loc[int(row)]
        if not isinstance(row, pd.Series | Mapping):
            raise TypeError(f"open takes one row of trials or its index, not {type(row).__name__}")
        return {str(key): cell for key, cell in row.items()}

    def _params_of(self, row: Mapping[str, Any]) -> Json:
        spec = self.summary["spec"]
        variants = {variant["name"]: variant for variant in spec["variants"]}
        name = str(row.get("variant", row["controller"]))
        variant = variants.get(name) or variants[name.removeprefix("'")]  # as trials.csv guards it
        place = {key: row[key] for key in self.summary["coordinates"]}  # NaN is sent as null
        controller = self.client.controller(spec["world"], row["controller"])
        known = {param["name"] for param in controller["params"]} | {"episodes"}
        params = spec["params"] | variant.get("params", {}) | place
        return {key: value for key, value in params.items() if key in known}

    def save(self, folder: Path | str) -> None:
        """Writes trials.csv, summary.json and report.html."""
        report = partial(self.client.call, "experiment.report", spec=self.summary["spec"])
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
        import pandas as pd

        if self.summary["spec"]["summaries_only"]:
            return pd.DataFrame()
        path = self._folder / "trials.csv"
        words = dict.fromkeys(("variant", "hash"), "str")
        try:
            table = pd.read_csv(path, dtype=words, keep_default_na=False, na_values=[""])
            self._check(table)
        except ValueError as fault:
            raise ValueError(f"{path} is not as hebbd wrote it: {fault}") from None
        if "variant" in table:  # the file guards a name that a spreadsheet would take for a formula
            names = [variant["name"] for variant in self.summary["spec"]["variants"]]
            table["variant"] = table.variant.replace({f"'{name}": name for name in names})
        return table

    def _check(self, table: pd.DataFrame) -> None:
        """A spreadsheet may have added a total, dropped rows, or rounded seeds and hashes."""
        for name in *self.summary["coordinates"], "trial", "seed", "outcome", "hash":
            if name not in table:
                raise ValueError(f"its first line has no {name!r} between commas")
        strays = table.index[~table.hash.str.fullmatch("[0-9a-f]{16}", na=False)]
        if len(strays):
            raise ValueError(f"row {strays[0] + 2} has no trial's hash")
        done = self.summary["done"]
        if done == self.summary["total"] != len(table):  # while it runs, rows outpace the summary
            raise ValueError(f"it has {len(table)} trials, and the summary {done}")
        if table.empty:
            return
        if table.seed.dtype.kind != "i":
            raise ValueError("its seeds are not written as whole numbers")
        for name in self.rates.select_dtypes("number").columns.intersection(table.columns):
            if table[name].dtype.kind == "O":
                raise ValueError(f"{name} has a cell that is not a number")

    def save(self, folder: Path | str) -> None:
        if Path(folder).resolve() != self._folder.resolve():
            shutil.copytree(self._folder, folder, dirs_exist_ok=True)
