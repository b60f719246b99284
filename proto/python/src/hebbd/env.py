"""hebbd/Maze-v0 and hebbd/Arena-v0: one temporary session as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from .errors import NotFound
from .session import Session
from .task import Task, keep_episode
from .values import SEEDS, Floats, Json, as_info


class HebbdEnv(gymnasium.Env[Floats, Any]):
    """Takes the keyword arguments of Task. `session` is the live session."""

    metadata = Task.METADATA

    def __init__(self, world: str, **options: Any) -> None:
        self._task = task = Task(world, **options)
        self.render_mode = task.render_mode
        self.session = task.client.create(**task.spec)
        self.observation_space, self.action_space = task.spaces(self.session)
        self._turns = isinstance(self.action_space, spaces.Box)

    def reset(self, *, seed: int | None = None, options: Json | None = None) -> tuple[Floats, Json]:
        super().reset(seed=seed)
        seed = None if seed is None else seed % SEEDS
        try:
            return self.session.reset(seed), {}
        except NotFound:  # it was closed, or the daemon restarted
            self.session = self._task.client.create(**self._task.spec)
            return self.session.reset(seed), {}

    def step(self, action: Any) -> tuple[Floats, float, bool, bool, Json]:
        value = float(np.asarray(action).item())
        if self._turns and abs(value) > 1:
            value = 1.0 if value > 0 else -1.0
        observation, reward, terminated, truncated, _ = self.session.step(value, self._task.ticks)
        info = self.session.observe(self._task.info) if terminated or truncated else {}
        info.pop("tick", None)
        return observation, float(np.float32(reward)), terminated, truncated, as_info(info)

    def render(self) -> Any:
        return self._task.render(self.session) if self.render_mode else None

    def keep(self, name: str | None = None, *, previous: bool = False) -> Session:
        """Stores this episode so far, or the whole of the one before. Open the result's `url`."""
        return keep_episode(self.session, name, previous)

    def close(self) -> None:
        self._task.close(self.session)
