"""Makes each step of a session or group apply exactly once, whatever happens to the connection.

Each step is sent with its *position*: the session's tick, or the group's count of steps. The daemon
refuses a step for another position, and answers a repeat of the last step without applying it
again.

A daemon that crashed may have lost the newest steps. So they are kept here until they are known to
be on its disk, and are sent again if it comes back without them.
"""

from __future__ import annotations

import os
import weakref
from typing import Any, NamedTuple

import orjson

from .connection import Connection, Parser
from .errors import TickMismatch
from .pickles import renaming
from .values import Json

# After this many steps, the daemon is asked to save, so that they can be forgotten.
UNSAVED_MAX = 2000

_logs: weakref.WeakSet[StepLog] = weakref.WeakSet()


class LoggedStep(NamedTuple):
    start: int
    end: int
    method: str
    params: Json


class StepLog:
    """The steps of one session or group that the daemon may not have saved yet."""

    __setstate__ = renaming(at="position", _subject="_target", _breaks="_disconnects")

    def __init__(
        self, connection: Connection, target: Json, position: int | None, saved_by: str | None
    ) -> None:
        """`target` is {"session": ID} or {"group": ID}.

        `saved_by` is the session whose `session.save` saves the target; None if it is temporary.
        """
        self.position = position  # None when something else may have moved the target
        self._connection, self._target, self._saved_by = connection, target, saved_by
        self._kind = next(iter(target))
        self._counter = "tick" if self._kind == "session" else "step"
        self._guard = f"at_{self._counter}"
        self._unsaved: list[LoggedStep] = []
        self._disconnects = connection.disconnects
        # Two processes that share a session could send the same step for the same position, and the
        # daemon would take the second for a retry. So a copy in another process sends no position,
        # and the original asks the daemon for its position again after it has been copied.
        self._is_copy = self._has_new_copy = False
        _logs.add(self)

    def __getstate__(self) -> dict[str, Any]:
        self._has_new_copy = True
        return self.__dict__ | {"_unsaved": [], "_is_copy": True}

    def call(self, method: str, params: Json, *, repeatable: bool = True) -> Json:
        """Makes a call that takes no step, after sending again any steps that a crash lost."""

        def attempt() -> Json:
            self._recover()
            return self._connection.exchange(method, self._target | params)

        return self._connection.retry(attempt, repeatable=repeatable)

    def change(self, method: str, params: Json) -> Json:
        """Makes a change, and saves at once, since a change has no position to be sent again at."""

        def attempt() -> Json:
            self._recover()
            reply = self._connection.exchange(method, self._target | params)
            self._save()
            return reply

        return self._connection.retry(attempt)

    def move(self, method: str, params: Json, parse: Parser = orjson.loads) -> Json:
        """Makes a step or a reset. `params` is kept in the log, so do not change it afterwards."""
        params |= self._target
        connection = self._connection
        in_doubt = False

        def attempt() -> Json | None:
            nonlocal in_doubt
            if self._disconnects != connection.disconnects or len(self._unsaved) >= UNSAVED_MAX:
                self._recover()
            if self.position is None or self._has_new_copy:
                self.position, self._has_new_copy = self._ask_position(), False
            params[self._guard] = self.position
            repeated, in_doubt = in_doubt, True
            try:
                return connection.exchange(method, params, parse)
            except TickMismatch as mismatch:
                position = mismatch.data[self._counter]
                if not repeated and position > self.position:
                    return None  # something else has moved the target
                if method != "session.step" or not 0 < position - self.position < params.get(
                    "ticks", 1
                ):
                    raise
                return self._finish_step(params, position)

        with connection.lock:
            try:
                reply = None if self._is_copy else connection.retry(attempt)
                reply = reply or self._send_unguarded(method, params, parse)
            except BaseException as fault:
                if isinstance(fault, TickMismatch | ConnectionError | KeyboardInterrupt):
                    self.position = None
                raise
            self.position = reply[self._counter]
            if self._saved_by and self._guard in params:
                self._unsaved.append(LoggedStep(params[self._guard], self.position, method, params))
            return reply

    def _send_unguarded(self, method: str, params: Json, parse: Parser) -> Json:
        """Sends a step with no position, because a run, a group or another client also steps."""
        params.pop(self._guard, None)
        self._unsaved.clear()
        return self._connection.call(method, params, parse, repeatable=False)

    def _finish_step(self, params: Json, position: int) -> Json:
        """Takes the rest of a step of many ticks, in the middle of which the daemon stopped."""
        start = page = params["at_tick"]
        reward = 0.0
        while page is not None:
            span = {"fields": "reward", "from": page, "to": position - 1}
            rows = self._connection.exchange("session.trace", self._target | span)
            reward += sum(filter(None, rows["reward"]))
            page = rows["next"]
        rest = {"at_tick": position, "ticks": start + params["ticks"] - position}
        reply = self._connection.exchange("session.step", params | rest)
        return reply | {"reward": reply["reward"] + reward}

    def _ask_position(self) -> int:
        found = self._connection.exchange(f"{self._kind}.get", self._target)
        return int(found[self._counter])

    def _recover(self) -> None:
        if self._disconnects != self._connection.disconnects and self._unsaved:
            self._send_again(self._ask_position())
        self._disconnects = self._connection.disconnects
        if len(self._unsaved) >= UNSAVED_MAX:
            self._save()

    def _send_again(self, position: int) -> None:
        for start, end, method, params in self._unsaved:
            if start <= position < end:
                rest = {self._guard: position, "ticks": end - position} if position > start else {}
                position = self._connection.exchange(method, params | rest)[self._counter]
        if position < self._unsaved[-1].end:
            self._unsaved.clear()
            raise TickMismatch(
                f"the daemon restarted at {self._counter} {position}. It has lost steps that "
                "another client sent, so this client cannot send them again",
                {self._counter: position},
            )

    def _save(self) -> None:
        if self._saved_by:
            self._connection.exchange("session.save", {"session": self._saved_by})
        self._unsaved.clear()


def _after_fork_in_parent() -> None:
    for log in _logs:
        log._has_new_copy = True


def _after_fork_in_child() -> None:
    for log in _logs:
        log._is_copy = True
        log._unsaved = []


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_parent=_after_fork_in_parent, after_in_child=_after_fork_in_child)
