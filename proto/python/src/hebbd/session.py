"""A session as an object."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .connection import Connection
from .errors import Forbidden, NotFound
from .frames import notifications
from .map_files import Map, resolve_map
from .notebook import live_view
from .pickles import renaming
from .rules.compiling import Controller, resolve_for_fork
from .rules.unset import UnsetAttributes
from .step_log import StepLog
from .values import Fields, Floats, Json, Schedule, arrays, column, flat_columns, given, names

if TYPE_CHECKING:
    import pandas as pd

_EVENT_STRIDE = 10_000  # events come with a trace, so ask for as few rows as we can


class Step(NamedTuple):
    observation: Floats
    reward: float
    terminated: bool
    truncated: bool
    fields: Json  # "tick", and those that were asked for

    @property
    def ended(self) -> bool:
        return self.terminated or self.truncated


def _numbers(action: ArrayLike) -> list[Any]:
    if type(action) is float:
        return [action]
    if isinstance(action, list) and all(type(value) is float for value in action):
        return action.copy()
    numbers: list[Any] = np.ravel(action).tolist()
    return numbers


class Session:
    """Made by Client.create. A stored session exists until `delete` is called."""

    __setstate__ = renaming(_ledger="_step_log")

    def __init__(self, connection: Connection, id: str, temporary: bool, tick: int | None = None):
        self.id, self.temporary = id, temporary
        self._connection = connection
        self._step_log = StepLog(connection, {"session": id}, tick, None if temporary else id)
        self._link_token: str | None = None

    def __repr__(self) -> str:
        return f"<hebbd.Session {self.id}>"

    def __deepcopy__(self, _: object) -> Session:
        """A temporary fork. A pickle, in contrast, refers to this session."""
        return self.fork(temporary=True)

    def __enter__(self) -> Session:
        return self

    def __exit__(self, *_: object) -> None:
        """Frees a temporary session, and leaves a stored one."""
        if self.temporary:
            self.delete()

    @property
    def last_tick(self) -> int | None:
        """The session's tick after this object's last step or reset, or None if unknown."""
        return self._step_log.position

    def step(
        self, action: ArrayLike | None = None, ticks: int = 1, *, fields: Fields | None = None
    ) -> Step:
        """Advances `ticks`, or to the episode's end. Only a `client` session takes an action."""
        params: Json = {} if ticks == 1 else {"ticks": ticks}
        if action is not None:
            params["action"] = _numbers(action)
        if fields is not None:
            params["fields"] = names(fields)
        reply = self._step_log.move("session.step", params)
        return Step(
            np.array(reply.pop("observation"), np.float32),
            float(reply.pop("reward")),
            reply.pop("terminated"),
            reply.pop("truncated"),
            reply if fields is None else arrays(reply),
        )

    def finish(self, action: ArrayLike | None = None, *, fields: Fields = "outcome") -> Step:
        """Steps to the episode's end."""
        return self.step(action, 10**9, fields=fields)

    def reset(self, seed: int | None = None, *, keep_weights: bool = False) -> Floats:
        """Starts a new episode, and returns its first observation."""
        return self.begin_episode(seed, keep_weights=keep_weights)[0]

    def begin_episode(
        self, seed: int | None = None, fields: Fields | None = None, *, keep_weights: bool = False
    ) -> tuple[Floats, Json]:
        """As `reset`, and also returns those fields of the new episode."""
        wanted = names(fields) or []
        params = given(seed=seed, keep_weights=keep_weights, fields=wanted or None)
        reply = self._step_log.move("session.reset", params)
        found = arrays({name: reply[name] for name in wanted})
        return np.array(reply["observation"], np.float32), found

    def observe(self, fields: Fields | None = None, *, tick: int | None = None) -> Json:
        """Fields by name, now or at an earlier tick. Lists of numbers come as arrays."""
        reply = self._step_log.call("session.observe", given(fields=names(fields), tick=tick))
        found: Json = arrays(reply)
        return found

    def __getitem__(self, field: str) -> Any:
        """One field as it is now: session["pose"]."""
        return self.observe(field)[field]

    def trace(
        self, fields: Fields, start: int | None = None, end: int | None = None, *, every: int = 1
    ) -> Json:
        """An array for `tick` and for each field, with a row a tick from `start` to `end`.

        A row has the state before a move, with that move's action, modulation and reward.
        """
        cells = self._past(start, end, fields=names(fields), every=every)
        return {name: column(values) for name, values in cells.items()}

    def table(
        self, fields: Fields, start: int | None = None, end: int | None = None, *, every: int = 1
    ) -> pd.DataFrame:
        """A trace as a DataFrame indexed by tick, with columns such as `pose.x`."""
        import pandas as pd

        traced = self.trace(fields, start, end, every=every)
        ticks = pd.Index(traced.pop("tick"), name="tick")
        columns = (part for name in traced for part in flat_columns(name, traced[name]))
        return pd.DataFrame(dict(columns), ticks)

    def events(self, start: int | None = None, end: int | None = None) -> pd.DataFrame:
        """The `tick` and `event` of all that happened after `start`, up to `end`."""
        import pandas as pd

        found = self._past(start, end, fields=[], every=_EVENT_STRIDE, events=True)["events"]
        return pd.DataFrame(found, columns=["tick", "event"])

    def _past(self, start: int | None, end: int | None, **params: Any) -> dict[str, list[Any]]:
        """All the pages of session.trace, joined."""
        # Fix the end now, or the pages of a running session would never end.
        params |= given(to=self["tick"] if end is None else end, **{"from": start})
        cells: dict[str, list[Any]] = {}
        while True:
            page = self._step_log.call("session.trace", params)
            params["from"] = page.pop("next")
            for name, values in page.items():
                cells.setdefault(name, []).extend(values)
            if params["from"] is None:
                return cells

    def describe(self) -> Json:
        """Its name, world, controller, parameters and pace."""
        return self._step_log.call("session.get", {})

    def set(
        self,
        *,
        params: Mapping[str, Any] | None = None,
        schedule: Schedule | None = None,
        pose: Mapping[str, float] | None = None,
        network: Mapping[str, ArrayLike] | None = None,
        name: str | None = None,
    ) -> None:
        """Changes live parameters, the schedule, the robot's pose or weights, or the name."""
        if network and self._unset.forms:
            self._unset.check(network, self[f"state.{self._unset.form_name}"])
        changes = given(params=params, schedule=schedule, pose=pose, network=network, name=name)
        self._step_log.change("session.set", changes)

    @cached_property
    def _unset(self) -> UnsetAttributes:
        rule = self["controller_info"].get("rule")
        return UnsetAttributes(rule["source"] if rule else "")

    def run(
        self,
        rate: float | None = None,
        *,
        until: int | None = None,
        action: ArrayLike | None = None,
    ) -> None:
        """Lets it run by itself, and returns at once. `rate` limits its ticks a second."""
        self._step_log.change("session.run", given(rate=rate, until=until, action=action))
        self._step_log.position = None

    def pause(self) -> None:
        self._step_log.position = self._step_log.change("session.pause", {})["tick"]

    def save(self) -> str:
        """Waits until the whole session is on the daemon's disk, and returns its hash."""
        return str(self._step_log.call("session.save", {})["hash"])

    def fork(
        self,
        tick: int | None = None,
        *,
        params: Mapping[str, Any] | None = None,
        schedule: Schedule | None = None,
        map: Map | None = None,
        restart: bool = False,
        controller: Controller | None = None,
        name: str | None = None,
        temporary: bool = False,
    ) -> Session:
        """A new session that continues from `tick`, or from now.

        With another `map`, or with `restart`, the robot goes to the start with what it has learned.
        """
        changes = given(tick=tick, params=params)
        changes |= given(schedule=schedule, map=resolve_map(self._connection, map))
        changes |= given(restart=restart or None)
        if isinstance(controller, type):
            from .client import Client  # which imports this module

            changes |= resolve_for_fork(Client(self._connection), self, controller, changes)
        else:
            changes |= given(controller=controller)
        changes |= given(name=name)
        made = self._step_log.call(
            "session.fork", changes | {"temporary": temporary}, repeatable=False
        )
        return Session(self._connection, made["session"], temporary, made["tick"])

    def export(self, start: int | None = None, end: int | None = None) -> Json:
        """A recording, from which Client.create makes the same session on any daemon."""
        span = given(to=end, **{"from": start})
        recording: Json = self._step_log.call("session.export", span)["recording"]
        return recording

    def delete(self) -> None:
        with suppress(NotFound):  # a retry gets this error if the first try succeeded
            self._step_log.call("session.delete", {})

    def frames(
        self,
        fields: Fields | None = None,
        *,
        max_hz: float = 30,
        follow: bool = False,
        timeout: float | None = None,
    ) -> Iterator[Json]:
        """Yields frames until the session stops running, or with `follow`, until it is deleted.

        Frames may be skipped. Each has `events`, the events since the frame before, and none of
        those is lost unless the connection breaks. Raises TimeoutError after `timeout` seconds.
        """
        subscription = given(session=self.id, fields=names(fields), max_hz=max_hz)
        events: list[Json] = []
        with closing(notifications(self._connection, subscription, timeout)) as incoming:
            for kind, members in incoming:
                if kind == "event":
                    events.append(members)
                    continue
                yield members | {"events": events}
                events = []
                if not (follow or members["running"]):
                    return

    def wait(self, timeout: float | None = None) -> None:
        """Waits until the session is not running."""
        for _ in self.frames([], timeout=timeout):
            pass

    @property
    def url(self) -> str:
        """Its page, for a browser that is signed in."""
        return f"{self._connection.browser_page}#session={self.id}"

    def link(self) -> str:
        """Its page for anyone, with a token that can watch this session and do nothing else."""
        self._link_token = self._link_token or self._step_log.call("share.link", {})["token"]
        return f"{self.url}&token={self._link_token}"

    def _repr_html_(self) -> str:
        # Notebooks get passed around, so this must never hold the user's own token.
        try:
            page = self.link()
        except Forbidden:  # it is another user's, so the page will ask for a sign-in
            page = self.url
        return live_view(page, self.id)
