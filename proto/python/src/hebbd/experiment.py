"""Experiments that the daemon runs."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING, Any

from .errors import HebbdError
from .progress import trials_bar
from .replay import run_trial
from .results import PAGE_ROWS, Results
from .session import Session
from .values import Json, given

if TYPE_CHECKING:
    from .client import Client


class Experiment:
    """Made by Client.start. It keeps running if this process ends, and is stored until `delete`."""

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
        status, pause = self.status(), 0.002
        with trials_bar(status["name"], status["total"], progress) as bar:
            while status["state"] == "running":
                # Each pause is about a tenth of the wait so far, which bounds how late it returns.
                time.sleep(pause := min(1.1 * pause, 0.1))
                status = self.status()
                bar.update(status["done"] - bar.n)
            bar.update(status["done"] - bar.n)
        if status["state"] == "failed":
            raise HebbdError(f"the experiment failed: {status['error']}")
        return self.results()

    def results(self) -> Results:
        """Its results so far."""
        page = first = self._call("results", limit=PAGE_ROWS)
        rows = first["rows"]
        while page["next"] and page["rows"]:
            page = self._call("results", limit=PAGE_ROWS, after=page["next"])
            rows += page["rows"]
        return Results(self._client, first["summary"], first["columns"], rows)

    def open(
        self, condition: int, trial: int, *, name: str | None = None, temporary: bool = False
    ) -> Session:
        """One trial as a session, run to its end, so that any of its ticks can be looked at."""
        found = self._call("trial", condition=condition, trial=trial)
        create = found["create"] | given(name=name, temporary=temporary)
        return run_trial(self._client, create, found["episodes"])

    def cancel(self) -> None:
        """Stops it until `resume`, and keeps its results so far."""
        self._call("cancel")

    def resume(self) -> None:
        """Continues it, after it was cancelled or failed."""
        self._call("resume")

    def delete(self) -> None:
        self._call("delete")

    @property
    def url(self) -> str:
        """Its page, for a browser that is signed in."""
        return f"{self._client.connection.browser_page}#experiment={self.id}"
