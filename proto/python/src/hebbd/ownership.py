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

Resource = TypeVar("Resource", Session, Group)


def _free(connection: Connection, kind: str, id: str, process: int) -> None:
    if os.getpid() != process:
        return
    # The garbage collector may call this in the middle of a call, so it has its own connection.
    # A daemon that has stopped has lost its temporary sessions, so there is no need to wait for it.
    with suppress(HebbdError), closing(connection.clone_without_waiting()) as clone:
        clone.exchange(f"{kind}.delete", {kind: id})


class Owned(ABC, Generic[Resource]):
    _resource: Resource
    _finalizer: Callable[[], object]

    def __init__(self, client: Client, spec: Json) -> None:
        self._client, self._spec = client, spec
        self.renew()

    @abstractmethod
    def _create(self) -> Resource: ...

    @abstractmethod
    def _record(self, *, inherited: bool) -> Json:
        """Records the present state, or with `inherited`, the state when this process was forked.

        Raises NotFound if that state is gone.
        """

    @abstractmethod
    def _restore(self, recorded: Json) -> Resource: ...

    def _own(self, resource: Resource) -> Resource:
        self._resource, self._process = resource, os.getpid()
        kind = "group" if isinstance(resource, Group) else "session"
        connection = self._client.connection
        self._finalizer = weakref.finalize(
            resource, _free, connection, kind, resource.id, self._process
        )
        return resource

    def get(self) -> Resource:
        if self._process != os.getpid():
            return self._own(self._restore(self._record(inherited=True)))
        return self._resource

    def renew(self) -> Resource:
        """Makes a new one, in place of one that is gone."""
        return self._own(self._create())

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
        self._own(self._create() if recorded is None else self._restore(recorded))


_PARENT_HAS_STEPPED = "the parent process has stepped this environment since the fork; call reset()"


class OwnedSession(Owned[Session]):
    def _create(self) -> Session:
        return self._client.create(**self._spec)

    def _record(self, *, inherited: bool) -> Json:
        session = self._resource
        try:
            then = session.observe("episode_tick", tick=session.last_tick if inherited else None)
        except InvalidParams:
            raise NotFound(_PARENT_HAS_STEPPED) from None
        # The whole episode, so that the copy can `keep` it.
        start = max(then["tick"] - then["episode_tick"], session.describe()["first_tick"])
        return session.export(start, then["tick"])

    def _restore(self, recorded: Json) -> Session:
        return self._client.create(recording=recorded, temporary=True)


class OwnedGroup(Owned[Group]):
    def _create(self) -> Group:
        return self._client.create_group(**self._spec)

    def _record(self, *, inherited: bool) -> Json:
        recorded = self._resource.snapshot()
        if inherited and self._resource.describe()["step"] != self._resource.last_step:
            raise NotFound(_PARENT_HAS_STEPPED)
        return recorded

    def _restore(self, recorded: Json) -> Group:
        return Group.from_snapshot(self._client.connection, recorded)
