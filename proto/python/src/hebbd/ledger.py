"""Makes each step of a session or group apply exactly once, whatever happens to the connection.

A step is sent with the place where it belongs, so the daemon can tell a retry. A crashed daemon
comes back a little behind, so steps are remembered until they are known to be on its disk.
"""

from __future__ import annotations

import os
import weakref
from functools import partial
from typing import Any, NamedTuple

import orjson

from .connection import Connection, Parser
from .errors import TickMismatch
from .values import Json

# After this many, the daemon is asked to save, and they are forgotten.
REMEMBERED_MAX = 2000

_ledgers: weakref.WeakSet[Ledger] = weakref.WeakSet()


class Move(NamedTuple):
    start: int
    end: int
    method: str
    params: Json


class Ledger:
    """Of a session, which counts ticks, or of a group, which counts steps."""

    def __init__(
        self, connection: Connection, subject: Json, at: int | None, saved_by: str | None
    ) -> None:
        """`saved_by` is the session to save for it, or None if it is temporary."""
        self.at = at  # None when something else may have moved it
        self._connection, self._subject, self._saved_by = connection, subject, saved_by
        self._kind = next(iter(subject))
        self._counter = "tick" if self._kind == "session" else "step"
        self._guard = f"at_{self._counter}"
        self._unsaved: list[Move] = []
        self._breaks = connection.breaks
        # Processes that share a session could send the same step for the same place, and the second
        # would be taken for a retry. So a copy sends no place, and its original asks for it again.
        self._is_copy = self._has_new_copy = False
        _ledgers.add(self)

    def __getstate__(self) -> dict[str, Any]:
        self._has_new_copy = True
        return self.__dict__ | {"_unsaved": [], "_is_copy": True}

    def call(self, method: str, params: Json, *, repeatable: bool = True) -> Json:
        """A call that takes no step, made once any lost steps are back."""

        def attempt() -> Json:
            self._catch_up()
            return self._connection.exchange(method, self._subject | params)

        return self._connection.persist(attempt, repeatable=repeatable)

    def change(self, method: str, params: Json) -> Json:
        """A call that takes no step and so cannot be put back in its place: it is saved at once."""

        def attempt() -> Json:
            self._catch_up()
            reply = self._connection.exchange(method, self._subject | params)
            self._save()
            return reply

        return self._connection.persist(attempt)

    def move(self, method: str, params: Json, parse: Parser = orjson.loads) -> Json:
        """A step or a reset. `params` must not change afterwards."""
        params |= self._subject
        connection = self._connection
        in_doubt = False

        def attempt() -> Json | None:
            nonlocal in_doubt
            if self._breaks != connection.breaks or len(self._unsaved) >= REMEMBERED_MAX:
                self._catch_up()
            if self.at is None or self._has_new_copy:
                self.at, self._has_new_copy = self._ask_place(), False
            params[self._guard] = self.at
            repeated, in_doubt = in_doubt, True
            try:
                return connection.exchange(method, params, parse)
            except TickMismatch as mismatch:
                place = mismatch.data[self._counter]
                if not repeated and place > self.at:
                    return None
                if method != "session.step" or not 0 < place - self.at < params.get("ticks", 1):
                    raise
                return self._finish_step(params, place)

        with connection.lock:
            try:
                reply = None if self._is_copy else connection.persist(attempt)
                reply = reply or self._join(method, params, parse)
            except BaseException as fault:
                if isinstance(fault, TickMismatch | ConnectionError | KeyboardInterrupt):
                    self.at = None
                raise
            self.at = reply[self._counter]
            if self._saved_by and self._guard in params:
                self._unsaved.append(Move(params[self._guard], self.at, method, params))
            return reply

    def _join(self, method: str, params: Json, parse: Parser) -> Json:
        """Something else has moved it, and may still be: a run, a group or another client."""
        params.pop(self._guard, None)
        self._unsaved.clear()
        connection = self._connection
        attempt = partial(connection.exchange, method, params, parse)
        return connection.persist(attempt, repeatable=False)

    def _finish_step(self, params: Json, place: int) -> Json:
        """The daemon stopped in the middle of a step of many ticks."""
        start = page = params["at_tick"]
        reward = 0.0
        while page is not None:
            span = {"fields": "reward", "from": page, "to": place - 1}
            rows = self._connection.exchange("session.trace", self._subject | span)
            reward += sum(filter(None, rows["reward"]))
            page = rows["next"]
        rest = {"at_tick": place, "ticks": start + params["ticks"] - place}
        reply = self._connection.exchange("session.step", params | rest)
        return reply | {"reward": reply["reward"] + reward}

    def _ask_place(self) -> int:
        found = self._connection.exchange(f"{self._kind}.get", self._subject)
        return int(found[self._counter])

    def _catch_up(self) -> None:
        if self._breaks != self._connection.breaks and self._unsaved:
            self._send_again(self._ask_place())
        self._breaks = self._connection.breaks
        if len(self._unsaved) >= REMEMBERED_MAX:
            self._save()

    def _send_again(self, place: int) -> None:
        for start, end, method, params in self._unsaved:
            if start <= place < end:
                rest = {self._guard: place, "ticks": end - place} if place > start else {}
                place = self._connection.exchange(method, params | rest)[self._counter]
        if place < self._unsaved[-1].end:
            self._unsaved.clear()
            raise TickMismatch(
                f"the daemon came back at {self._counter} {place}, having lost steps that this "
                "client did not send",
                {self._counter: place},
            )

    def _save(self) -> None:
        if self._saved_by:
            self._connection.exchange("session.save", {"session": self._saved_by})
        self._unsaved.clear()


def _after_fork_in_parent() -> None:
    for ledger in _ledgers:
        ledger._has_new_copy = True


def _after_fork_in_child() -> None:
    for ledger in _ledgers:
        ledger._is_copy = True
        ledger._unsaved = []


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_parent=_after_fork_in_parent, after_in_child=_after_fork_in_child)
