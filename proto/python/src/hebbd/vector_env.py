"""A temporary group as a Gymnasium vector environment: one call steps all of it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from .errors import NotFound
from .group import Autoreset, GroupStep
from .session import Session
from .task import Task, keep_episode
from .values import SEEDS, Flags, Floats, Json, as_info

_MODES: dict[AutoresetMode, Autoreset] = {
    AutoresetMode.NEXT_STEP: "next_step",
    AutoresetMode.SAME_STEP: "same_step",
    AutoresetMode.DISABLED: "off",
}


class HebbdVectorEnv(VectorEnv[Floats, Any, NDArray[Any]]):
    """Takes the keyword arguments of Task. `group` is the live group."""

    metadata = Task.METADATA

    def __init__(
        self,
        world: str,
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        **options: Any,
    ) -> None:
        # To Gymnasium, -1 is no limit too.
        self._max_steps = None if max_episode_steps == -1 else max_episode_steps
        self.metadata = Task.METADATA | {"autoreset_mode": AutoresetMode(autoreset_mode)}
        self._autoreset = _MODES[AutoresetMode(autoreset_mode)]
        self.task = task = Task(world, **options)
        self.num_envs, self.render_mode = num_envs, task.render_mode
        self.group = task.client.create_group(count=num_envs, **task.spec)
        observed, done = task.spaces(self.group.sessions[0])
        self.single_observation_space, self.single_action_space = observed, done
        self.observation_space = batch_space(observed, num_envs)
        self.action_space = batch_space(done, num_envs)
        self._turns = isinstance(done, spaces.Box)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Json | None = None
    ) -> tuple[Floats, Json]:
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
            seed = seed % SEEDS
        elif seed is not None:
            seed = [None if one is None else one % SEEDS for one in seed]
        mask = (options or {}).get("reset_mask")
        try:
            return self.group.reset(seed, mask=mask), {}
        except NotFound:  # it was closed, or the daemon restarted
            if mask is not None:
                raise
            self.group = self.task.client.create_group(count=self.num_envs, **self.task.spec)
            self.closed = False
            return self.group.reset(seed), {}

    def advance(self, actions: Any) -> GroupStep:
        """A step, as the group reports it."""
        if self._turns:
            actions = np.asarray(actions, np.float32).clip(-1, 1)
        return self.group.step(
            actions,
            self.task.ticks,
            autoreset=self._autoreset,
            max_episode_steps=self._max_steps,
            final_fields=self.task.info,
        )

    def step(self, actions: Any) -> tuple[Floats, NDArray[np.float64], Flags, Flags, Json]:
        step = self.advance(actions)
        infos: Json = {}
        for row, ending in enumerate(step.final_fields):
            member, _ = ending.pop("member"), ending.pop("tick")
            info = as_info(ending)
            if self._autoreset == "same_step":
                info = {"final_obs": step.final_observations[row], "final_info": info}
            self._add_info(infos, info, member)
        return step.observations, step.rewards.astype(float), step.terminated, step.truncated, infos

    def render(self) -> tuple[Any, ...] | None:
        return tuple(map(self.task.render, self.group.sessions)) if self.render_mode else None

    def keep(self, index: int, name: str | None = None, *, previous: bool = False) -> Session:
        """Stores one environment's episode so far, or the whole of the one before."""
        return keep_episode(self.group.sessions[index], name, previous)

    def close_extras(self, **_: Any) -> None:
        if hasattr(self, "group"):  # Gymnasium closes even what could not be made
            self.task.close(self.group)
