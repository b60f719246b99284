"""An environment's own temporary session or group, which acts as if it were in this process.

It is freed when the environment is closed or dropped. A copy, a pickle and a forked process each
get another, in the same state, so that none of them moves or frees the first.
"""

import os
import weakref
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Generic, TypeVar

from .client import Client
from .connection import Connection
from .errors import HebbdError, InvalidParams, NotFound
from .group import Group
from .session import Session
from .values import Json

Made = TypeVar("Made", Session, Group)


def _free(like: Connection, kind: str, id: str, process: int) -> None:
    if os.getpid() != process:
        return
    # The garbage collector may call this in the middle of a call, so it has its own connection.
    # There is no need to wait for a daemon that has gone: so has all that was temporary.
    with suppress(HebbdError), closing(like.clone_without_waiting()) as connection:
        connection.exchange(f"{kind}.delete", {kind: id})


class Owned(ABC, Generic[Made]):
    _made: Made
    _finalizer: Callable[[], object]

    def __init__(self, client: Client, spec: Json) -> None:
        self._client, self._spec = client, spec
        self.renew()

    @abstractmethod
    def _create(self) -> Made: ...

    @abstractmethod
    def _record(self, *, inherited: bool) -> Json:
        """With `inherited`, as it was when this process was forked, or else raises NotFound."""

    @abstractmethod
    def _restore(self, recorded: Json) -> Made: ...

    def _adopt(self, made: Made) -> Made:
        self._made, self._process = made, os.getpid()
        kind = "group" if isinstance(made, Group) else "session"
        like = self._client.connection
        self._finalizer = weakref.finalize(made, _free, like, kind, made.id, self._process)
        return made

    def get(self) -> Made:
        if self._process != os.getpid():
            return self._adopt(self._restore(self._record(inherited=True)))
        return self._made

    def renew(self) -> Made:
        """Makes a new one, in place of one that is gone."""
        return self._adopt(self._create())

    def free(self) -> None:
        self._finalizer()
        self._client.close()

    def __getstate__(self) -> tuple[Client, Json, Json | None]:
        recorded = None
        with suppress(NotFound):  # it was closed, and needs a reset in any case
            recorded = self._record(inherited=self._process != os.getpid())
        return self._client, self._spec, recorded

    def __setstate__(self, state: tuple[Client, Json, Json | None]) -> None:
        self._client, self._spec, recorded = state
        self._adopt(self._create() if recorded is None else self._restore(recorded))


_MOVED_ON = "the parent process has moved this environment on since the fork; call reset()"


class OwnedSession(Owned[Session]):
    def _create(self) -> Session:
        return self._client.create(**self._spec)

    def _record(self, *, inherited: bool) -> Json:
        session = self._made
        try:
            then = session.observe("episode_tick", tick=session.last_tick if inherited else None)
        except InvalidParams:
            raise NotFound(_MOVED_ON) from None
        # The whole episode, so that the copy can `keep` it.
        start = max(then["tick"] - then["episode_tick"], session.describe()["first_tick"])
        return session.export(start, then["tick"])

    def _restore(self, recorded: Json) -> Session:
        return self._client.create(recording=recorded, temporary=True)


class OwnedGroup(Owned[Group]):
    def _create(self) -> Group:
        return self._client.create_group(**self._spec)

    def _record(self, *, inherited: bool) -> Json:
        recorded = self._made.snapshot()
        if inherited and self._made.describe()["step"] != self._made.last_step:
            raise NotFound(_MOVED_ON)
        return recorded

    def _restore(self, recorded: Json) -> Group:
        return Group.from_snapshot(self._client.connection, recorded)
