"""One temporary session as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from .errors import NotFound
from .ownership import OwnedSession
from .seeds import SEEDS, draw_seed, set_next_seed, whole_seed
from .session import Session
from .task import Task, check_options, keep_episode
from .values import Floats, Json


class HebbdEnv(gymnasium.Env[Floats, Any]):
    """Takes the keyword arguments of Task. A copy or a pickle continues from the same state."""

    metadata = Task.METADATA

    def __init__(self, world: str, **options: Any) -> None:
        self._task = task = Task(world, **options)
        self.render_mode = task.render_mode
        self._owned = OwnedSession(task.client, task.spec)
        self.observation_space, self.action_space = task.spaces(self.session)
        self._is_continuous = isinstance(self.action_space, spaces.Box)

    @property
    def session(self) -> Session:
        """The live session."""
        return self._owned.get()

    def reset(self, *, seed: int | None = None, options: Json | None = None) -> tuple[Floats, Json]:
        check_options(options)
        if seed is None:
            seed = draw_seed(self.np_random)
        else:
            seed = whole_seed(seed)
            super().reset(seed=seed)
        fields = ["next_seed", *self._task.signals]
        try:
            observation, found = self.session.begin_episode(seed % SEEDS, fields)
        except NotFound:  # it was closed, or the daemon restarted
            observation, found = self._owned.renew().begin_episode(seed % SEEDS, fields)
        set_next_seed(self.np_random, found.pop("next_seed"))
        return observation, self._task.info_of(found)

    def step(self, action: Any) -> tuple[Floats, float, bool, bool, Json]:
        task, session = self._task, self.session
        values = np.asarray(action, np.float32).ravel().tolist()
        if self._is_continuous:
            values = [1.0 if value > 1 else -1.0 if value < -1 else value for value in values]
        step = session.step(values, task.ticks, fields=task.signals or None)
        found = session.observe(task.final_fields) if step.ended else step.fields
        reward = float(np.float32(step.reward))
        return step.observation, reward, step.terminated, step.truncated, task.info_of(found)

    def render(self) -> Any:
        return self._task.render(self.session) if self.render_mode else None

    def keep(self, name: str | None = None, *, previous: bool = False) -> Session:
        """Stores this episode so far, or the `previous` one, as a session. Open its `url`."""
        return keep_episode(self.session, name, previous)

    def close(self) -> None:
        self._owned.free()
