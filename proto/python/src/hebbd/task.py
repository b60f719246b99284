"""What the single and the vector environment share."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces

from .client import Client, Map, connect
from .drawing import Camera, Frame
from .errors import Unavailable
from .group import Group
from .session import Session
from .values import Fields, Json, given, names


class Task:
    """The keyword arguments of gymnasium.make and make_vec, and what follows from them.

    `params` are the world's. An action is held for `ticks`. An episode's last `info` has the
    fields named in `info`. `url` and `token` are as for hebbd.connect.
    """

    METADATA: ClassVar[Json] = {"render_modes": ["rgb_array"], "render_fps": 30}

    def __init__(
        self,
        world: str,
        *,
        map: Map | None = None,
        params: Mapping[str, Any] | None = None,
        ticks: int = 1,
        info: Fields = "outcome",
        render_mode: str | None = None,
        url: str | None = None,
        token: str | None = None,
    ) -> None:
        if render_mode not in (None, "rgb_array"):
            raise ValueError(f'render_mode must be "rgb_array" or None, not {render_mode!r}')
        self.ticks, self.info, self.render_mode = ticks, names(info) or [], render_mode
        self.client: Client = connect(url, token)
        # The arena's starts are random already.
        params = ({"random_start": True} if world == "maze" else {}) | dict(params or {})
        map = self.client.resolve_map(map)
        self.spec = given(world=world, controller="client", map=map, params=params, temporary=True)
        self._camera: Camera | None = None

    def spaces(self, session: Session) -> tuple[spaces.Space[Any], spaces.Space[Any]]:
        """Of observations, and of actions. It also checks the names in `info`."""
        seen = session.observe(["observation_space", *self.info])["observation_space"]
        done = self.client.world(self.spec["world"])["action_space"]
        actions = spaces.Discrete(int(done["high"]) + 1) if done["discrete"] else _box(done)
        return _box(seen), actions

    def render(self, session: Session) -> Frame:
        self._camera = self._camera or Camera(session)
        return self._camera.frame(session)

    def close(self, made: Session | Group) -> None:
        # There is no need to wait for a daemon that has gone: so has all that was temporary.
        patience, self.client.patience = self.client.patience, 0
        with self.client, suppress(Unavailable):
            made.delete()
        self.client.patience = patience


def _box(space: Json) -> spaces.Space[Any]:
    return spaces.Box(space["low"], space["high"], (space["size"],), np.float32)


def keep_episode(session: Session, name: str | None, previous: bool) -> Session:
    now = session.observe(["episode_tick", "episode"])
    if previous and now["episode"] < 2:  # the first is from before the first reset
        raise ValueError("there is no previous episode")
    return session.fork(now["tick"] - (now["episode_tick"] + 1 if previous else 0), name=name)
