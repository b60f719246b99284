"""Experiments that the daemon runs, and their results."""

from __future__ import annotations

import json
import time
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tqdm.auto import tqdm

from .errors import HebbdError
from .session import Session
from .values import Json, given

if TYPE_CHECKING:
    import pandas as pd

    from .client import Client

_PAGE_ROWS = 10000


def _frame(rows: list[Json], columns: list[str] | None = None) -> pd.DataFrame:
    import pandas as pd  # here, since it takes longer to import than all the rest

    return pd.DataFrame(rows, columns=columns)


@dataclass(repr=False)
class Results:
    """What `hebbd run` would write: a row for each trial, their summary, and the report."""

    client: Client
    summary: Json
    columns: list[str]
    rows: list[Json]

    @cached_property
    def trials(self) -> pd.DataFrame:
        """The table of trials.csv."""
        return _frame(self.rows, self.columns)

    @cached_property
    def rates(self) -> pd.DataFrame:
        """A row for each condition, with the share of its trials that had each outcome."""
        return _frame(
            [
                condition["coordinates"]
                | {"trials": condition["trials"]}
                | {name: rate["rate"] for name, rate in condition["outcomes"].items()}
                for condition in self.summary["conditions"]
            ]
        )

    def save(self, folder: Path | str) -> None:
        """Writes trials.csv, summary.json and report.html."""
        report = partial(self.client.call, "experiment.report", spec=self.summary["spec"])
        files = report(rows=[], summary=self.summary)
        header = files["csv"]
        pages = (self.rows[i : i + _PAGE_ROWS] for i in range(0, len(self.rows), _PAGE_ROWS))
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
        return self.rates.to_html(index=False, max_rows=60)


class Experiment:
    """Made by Client.start. It runs on without this process, and lives until it is deleted."""

    def __init__(self, client: Client, id: str) -> None:
        self.id, self._client = id, client

    def __repr__(self) -> str:
        return f"<hebbd.Experiment {self.id}>"

    def _call(self, verb: str, **params: Any) -> Json:
        return self._client.call(f"experiment.{verb}", experiment=self.id, **params)

    def status(self) -> Json:
        return self._call("status")

    def wait(self, *, progress: bool = True) -> Results:
        """Waits for its end, with a progress bar, and returns its results."""
        status, pause = self.status(), 0.005
        with tqdm(
            desc=status["name"], total=status["total"], unit="trial", disable=not progress
        ) as bar:
            while status["state"] == "running":
                time.sleep(pause := min(1.5 * pause, 0.25))
                status = self.status()
                bar.update(status["done"] - bar.n)
            bar.update(status["done"] - bar.n)
        if status["state"] == "failed":
            raise HebbdError(f"the experiment failed: {status['error']}")
        return self.results()

    def results(self) -> Results:
        """Its results so far."""
        page = first = self._call("results", limit=_PAGE_ROWS)
        rows = first["rows"]
        while page["next"] and page["rows"]:
            page = self._call("results", limit=_PAGE_ROWS, after=page["next"])
            rows += page["rows"]
        return Results(self._client, first["summary"], first["columns"], rows)

    def open(
        self, condition: int, trial: int, *, name: str | None = None, temporary: bool = False
    ) -> Session:
        """One trial as a session, run to its end, so that any of its ticks can be looked at."""
        found = self._call("trial", condition=condition, trial=trial)
        session = self._client.create(**found["create"] | given(name=name, temporary=temporary))
        session.finish()
        for _ in range(1, found["episodes"]):
            session.reset(keep_weights=True)
            session.finish()
        return session

    def cancel(self) -> None:
        """Stops it for good, and keeps its results so far."""
        self._call("cancel")

    def delete(self) -> None:
        self._call("delete")

    @property
    def url(self) -> str:
        """Its page, for a browser that is signed in."""
        return f"{self._client.url}#experiment={self.id}"
