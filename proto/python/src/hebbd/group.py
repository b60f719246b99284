"""Sessions that are stepped together, with an array for each result."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Literal, NamedTuple

import numpy as np
import orjson
import pybase64
from numpy.typing import ArrayLike, NDArray

from .connection import Connection
from .errors import InvalidParams, NotFound
from .pickles import renaming
from .session import Session
from .step_log import StepLog
from .values import (
    Fields,
    Flags,
    Floats,
    Json,
    arrays,
    column,
    decode_array,
    given,
    names,
)

Autoreset = Literal["next_step", "same_step", "off"]
Seeds = int | Sequence[int | None] | NDArray[np.integer[Any]]

_FLOAT, _FLAG = np.dtype("<f4"), np.dtype(bool)


class GroupStep(NamedTuple):
    """Each array has a row for each member. The two `final_` ones have only those that ended."""

    observations: Floats
    rewards: Floats
    terminated: Flags
    truncated: Flags
    fields: Json
    final_observations: Floats
    final_fields: list[Json]

    @property
    def ended(self) -> Flags:
        return self.terminated | self.truncated


def _parse_step(payload: bytes) -> Json:
    """Parses a reply, but skips the base64 of the observations, which is nearly all of its text."""
    head, key, _ = payload[:100].partition(b',"observations":"')
    start = len(head) + len(key)
    end = payload.index(b'"', start) if key else start
    reply: Json = orjson.loads(payload[:start] + payload[end:])
    if key:
        reply["result"]["observations"] = memoryview(payload)[start:end]
    return reply


class Group:
    """Made by Client.create_group. A stored group exists until `delete` is called."""

    __setstate__ = renaming(_ledger="_step_log")

    def __init__(self, connection: Connection, described: Json, temporary: bool) -> None:
        self.id: str = described["group"]
        self.temporary = temporary
        self._connection = connection
        self.sessions = [Session(connection, id, temporary) for id in described["sessions"]]
        saved_by = None if temporary else self.sessions[0].id  # a member is saved with its group
        self._step_log = StepLog(connection, {"group": self.id}, described["step"], saved_by)

    def __repr__(self) -> str:
        return f"<hebbd.Group {self.id} of {len(self)}>"

    def __len__(self) -> int:
        return len(self.sessions)

    def __deepcopy__(self, _: object) -> Group:
        """A temporary group in the same state. A pickle, in contrast, refers to this group."""
        return Group.from_snapshot(self._connection, self.snapshot())

    def __enter__(self) -> Group:
        return self

    def __exit__(self, *_: object) -> None:
        """Frees a temporary group, and leaves a stored one."""
        if self.temporary:
            self.delete()

    @property
    def last_step(self) -> int | None:
        """The count of steps and resets after this object's last one, or None if unknown."""
        return self._step_log.position

    def describe(self) -> Json:
        """Its name, its members' ids and its `step`."""
        return self._step_log.call("group.get", {})

    def snapshot(self) -> Json:
        """Every member's present state, from which `from_snapshot` makes a temporary group."""
        recordings: list[Json] = []
        for session in self.sessions:
            recording = session.export(session["tick"])
            if recordings and recording["map"] == recordings[0]["map"]:
                del recording["map"]  # which is most of a recording's size
            recordings.append(recording)
        world = self.sessions[0].describe()["world"]
        return {"world": world, "count": len(self), "recordings": recordings}

    @staticmethod
    def from_snapshot(connection: Connection, snapshot: Json) -> Group:
        params = snapshot | {"temporary": True, "encoding": "base64"}
        return Group(connection, connection.call("group.create", params, repeatable=False), True)

    def step(
        self,
        actions: ArrayLike | None = None,
        ticks: int = 1,
        *,
        autoreset: Autoreset = "next_step",
        keep_weights: bool = False,
        max_episode_steps: int | None = None,
        fields: Fields | None = None,
        final_fields: Fields | None = None,
    ) -> GroupStep:
        """Advances each member by `ticks`, or to its episode's end. `actions` has one row each."""
        params = given(
            ticks=ticks,
            autoreset=autoreset,
            keep_weights=keep_weights,
            max_episode_steps=max_episode_steps,
            fields=names(fields),
            final_fields=names(final_fields),
        )
        return self.advance(actions, params)

    def advance(self, actions: ArrayLike | None, options: Json) -> GroupStep:
        """As `step`, with the protocol's own parameters."""
        params = options | {"encoding": "base64"}
        if actions is not None:
            packed = np.ascontiguousarray(actions, _FLOAT)
            if len(self.sessions) not in (len(packed), packed.size):
                raise InvalidParams(f"{len(packed)} actions were given for {len(self)} members")
            params["actions"] = pybase64.b64encode_as_string(packed.data)
        reply = self._step_log.move("group.step", params, _parse_step)
        observations = self._observations(reply)
        finals = decode_array(reply.pop("final_observations"), _FLOAT)
        endings = reply.pop("final_fields", [])
        return GroupStep(
            observations,
            decode_array(reply.pop("rewards"), _FLOAT),
            decode_array(reply.pop("terminated"), _FLAG),
            decode_array(reply.pop("truncated"), _FLAG),
            self._fields(reply),
            finals.reshape(-1, observations.shape[1]),
            [arrays(ending) for ending in endings],
        )

    def reset(
        self,
        seed: Seeds | None = None,
        *,
        mask: ArrayLike | None = None,
        keep_weights: bool = False,
    ) -> Floats:
        """Starts new episodes, and returns every member's observation.

        Member i gets `seed` + i, or its own from a list. `mask` chooses which to reset.
        """
        return self.begin_episodes(seed, mask, {"keep_weights": keep_weights})[0]

    def begin_episodes(
        self, seed: Seeds | None, mask: ArrayLike | None, options: Json
    ) -> tuple[Floats, Json]:
        """As `reset`, with the protocol's own parameters. Also returns the fields asked for."""
        params = options | {"encoding": "base64"}
        if seed is not None:
            seeds = np.asarray(seed)
            params["seeds" if seeds.ndim else "seed"] = seeds.tolist()
        if mask is not None:
            params["mask"] = np.asarray(mask, bool).tolist()
        reply = self._step_log.move("group.reset", params)
        return self._observations(reply), self._fields(reply)

    def observations(self) -> Floats:
        """Every member's present observation. This counts as a step, but moves no member."""
        return self.reset(mask=np.zeros(len(self)))

    def _observations(self, reply: Json) -> Floats:
        return decode_array(reply.pop("observations"), _FLOAT).reshape(len(self.sessions), -1)

    def _fields(self, reply: Json) -> Json:
        """The fields of a reply, after the caller has removed its other members."""
        fields = {}
        for name, cells in reply.items():
            if type(cells) is list:
                fields[name] = column(cells)
            elif type(cells) is str:
                values = decode_array(cells, _FLOAT)
                count = len(self.sessions)
                fields[name] = values if len(values) == count else values.reshape(count, -1)
        return fields

    def delete(self) -> None:
        """Deletes the group and its members."""
        with suppress(NotFound):  # a retry gets this error if the first try succeeded
            self._step_log.call("group.delete", {})
