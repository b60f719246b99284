"""What the single and the vector environment share."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces

from .client import Client, Map, connect
from .drawing import Camera, Frame
from .session import Session
from .values import Fields, Json, Schedule, as_info, given, names
from .worlds import world_named


class Task:
    """The keyword arguments of gymnasium.make and make_vec, and what follows from them.

    `params` are the world's. An action is held for `ticks`. Every `info` has the world's
    teaching signal, unless `signals` is False. An episode's last also has the fields named in
    `info`. `url` and `token` are as for hebbd.connect.
    """

    METADATA: ClassVar[Json] = {"render_modes": ["rgb_array"], "render_fps": 30}

    def __init__(
        self,
        world: str,
        *,
        map: Map | None = None,
        params: Mapping[str, Any] | None = None,
        schedule: Schedule | None = None,
        ticks: int = 1,
        info: Fields = "outcome",
        signals: bool = True,
        render_mode: str | None = None,
        url: str | None = None,
        token: str | None = None,
    ) -> None:
        if render_mode not in (None, "rgb_array"):
            raise ValueError(f'render_mode must be "rgb_array" or None, not {render_mode!r}')
        self.ticks, self.render_mode = ticks, render_mode
        row = world_named(world)
        self.signals = [row.teaching_signal] if signals else []
        self.info = names(info) or []
        self.final_fields = self.info + self.signals
        self.client: Client = connect(url, token)
        map = self.client.resolve_map(map)
        params = dict(params or {})
        if map in row.random_start_maps:
            params.setdefault("random_start", True)
        self.spec = given(world=world, controller="client", map=map, params=params, temporary=True)
        self.spec |= given(schedule=schedule)
        self._camera: Camera | None = None

    def spaces(self, session: Session) -> tuple[spaces.Space[Any], spaces.Space[Any]]:
        """The observation space and the action space. It also checks the names in `info`."""
        found = session.observe(["observation_space", "action_space", *self.final_fields])
        observations, actions = found["observation_space"], found["action_space"]
        if actions["discrete"]:
            return _box(observations), spaces.Discrete(int(actions["high"]) + 1)
        return _box(observations), _box(actions)

    def render(self, session: Session) -> Frame:
        # A parameter may change the scene, as when a schedule moves the lamp.
        if self._camera is None or self._camera.params != session["params"]:
            self._camera = Camera(session)
        return self._camera.frame(session)

    def info_of(self, fields: Json) -> Json:
        """Turns a reply's fields into an `info`, in place. Signals become float32."""
        fields.pop("tick", None)
        for name, value in fields.items():
            fields[name] = np.float32(value) if name in self.signals else as_info(value)
        return fields


def check_options(options: Mapping[str, Any] | None, known: str | None = None) -> None:
    for name in options or {}:
        if name != known:
            raise ValueError(
                f"reset has no option {name!r}; give the world's parameters to gymnasium.make as "
                "params=, or change a live one with the session's set()"
            )


def _box(space: Json) -> spaces.Space[Any]:
    return spaces.Box(space["low"], space["high"], (space["size"],), np.float32)


def keep_episode(session: Session, name: str | None, previous: bool) -> Session:
    now = session.observe(["episode_tick", "episode"])
    if previous and now["episode"] < 2:  # episode 0 is the one before the first reset
        raise ValueError("there is no previous episode")
    return session.fork(now["tick"] - (now["episode_tick"] + 1 if previous else 0), name=name)
