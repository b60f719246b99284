"""A temporary group as a Gymnasium vector environment: one call steps all of it."""

import math
import pickle
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from .errors import InvalidParams, NotFound
from .group import Autoreset, Group, GroupStep
from .ownership import OwnedGroup
from .pickles import renaming
from .seeds import SEEDS, draw_seed, whole_seed
from .session import Session
from .task import Task, check_options, keep_episode
from .values import Flags, Floats, Json, given

_MODES: dict[AutoresetMode, Autoreset] = {
    AutoresetMode.NEXT_STEP: "next_step",
    AutoresetMode.SAME_STEP: "same_step",
    AutoresetMode.DISABLED: "off",
}
_ONE, _MINUS_ONE = np.float32(1), np.float32(-1)


class HebbdVectorEnv(VectorEnv[Floats, Any, NDArray[Any]]):
    """Takes the keyword arguments of Task. A copy or a pickle continues from the same state."""

    metadata = Task.METADATA

    __setstate__ = renaming(
        _of_reset="_reset_options", _of_step="_step_options", _everyone="_all_members"
    )

    def __init__(
        self,
        world: str,
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        **options: Any,
    ) -> None:
        self.metadata = Task.METADATA | {"autoreset_mode": AutoresetMode(autoreset_mode)}
        self._autoreset = _MODES[AutoresetMode(autoreset_mode)]
        self.task = task = Task(world, **options)
        self.num_envs, self.render_mode = num_envs, task.render_mode
        self._reset_options = {"fields": task.signals, "pack_fields": True} if task.signals else {}
        self._step_options = self._reset_options | given(
            ticks=task.ticks,
            autoreset=self._autoreset,
            # To Gymnasium, -1 is no limit too.
            max_episode_steps=None if max_episode_steps == -1 else max_episode_steps,
            # Only a reset in the same step makes an episode's last signals differ from the step's.
            final_fields=task.final_fields if self._autoreset == "same_step" else task.info,
        )
        self._owned = OwnedGroup(task.client, task.spec | {"count": num_envs})
        observations, actions = task.spaces(self.group.sessions[0])
        self.single_observation_space, self.single_action_space = observations, actions
        self.observation_space = batch_space(observations, num_envs)
        self.action_space = batch_space(actions, num_envs)
        self._is_continuous = isinstance(actions, spaces.Box)
        self._action_count = math.prod(self.action_space.shape or ())
        self._all_members = np.ones(num_envs, bool)
        self._random_state_at_reset: object = None

    @property
    def group(self) -> Group:
        """The live group."""
        return self._owned.get()

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: Json | None = None
    ) -> tuple[Floats, Json]:
        check_options(options, "reset_mask")
        mask, seeds = (options or {}).get("reset_mask"), self._seeds(seed)
        try:
            observations, signals = self.group.begin_episodes(seeds, mask, self._reset_options)
        except NotFound:  # it was closed, or the daemon restarted
            if mask is not None:
                raise
            observations, signals = self._owned.renew().begin_episodes(
                seeds, None, self._reset_options
            )
            self.closed = False
        chosen = self._all_members.copy() if mask is None else np.array(mask, bool)
        infos: Json = {}
        for name, values in signals.items():
            values[~chosen] = 0
            infos[name], infos[f"_{name}"] = values, chosen
        return observations, infos

    def _seeds(self, seed: Any) -> int | list[int | None] | None:
        """With no seed, each member takes its own next seed, unless `np_random` has changed."""
        seeds: int | list[int | None] | None = None
        if np.ndim(seed) > 0:
            seeds = [None if one is None else whole_seed(one) % SEEDS for one in seed]
        elif seed is not None:
            super().reset(seed=whole_seed(seed))
            seeds = whole_seed(seed) % SEEDS
        elif self._random_state() != self._random_state_at_reset:
            seeds = draw_seed(self.np_random)
        self._random_state_at_reset = self._random_state()
        return seeds

    def _random_state(self) -> bytes:
        return pickle.dumps(self.np_random.bit_generator.state)

    def advance(self, actions: Any) -> GroupStep:
        """A step, as the group reports it."""
        actions = np.array(actions, np.float32, ndmin=1)
        if actions.size != self._action_count:
            shape = self.action_space.shape
            raise InvalidParams(f"the actions must have the shape {shape}, not {actions.shape}")
        if self._is_continuous:  # for so few numbers, np.clip takes twice as long
            np.minimum(actions, _ONE, out=actions)
            np.maximum(actions, _MINUS_ONE, out=actions)
        return self._owned.get().advance(actions, self._step_options)

    def step(self, actions: Any) -> tuple[Floats, NDArray[np.float64], Flags, Flags, Json]:
        step = self.advance(actions)
        infos: Json = {}
        for name, values in step.fields.items():
            infos[name], infos[f"_{name}"] = values, self._all_members.copy()
        if step.final_fields:
            self._add_endings(infos, step)
        return step.observations, step.rewards.astype(float), step.terminated, step.truncated, infos

    def _add_endings(self, infos: Json, step: GroupStep) -> None:
        if self._autoreset != "same_step" and self.task.info == ["outcome"]:
            # A fast path for the default. Gymnasium's `_add_info` would take a quarter of a step's
            # time.
            outcomes = np.empty(self.num_envs, object)
            for ending in step.final_fields:
                outcomes[ending["member"]] = ending["outcome"]
            infos["outcome"], infos["_outcome"] = outcomes, step.ended
            return
        for row, ending in enumerate(step.final_fields):
            member, info = ending.pop("member"), self.task.info_of(ending)
            if self._autoreset == "same_step":
                info = {"final_obs": step.final_observations[row], "final_info": info}
            self._add_info(infos, info, member)

    def render(self) -> tuple[Any, ...] | None:
        return tuple(map(self.task.render, self.group.sessions)) if self.render_mode else None

    def keep(self, index: int, name: str | None = None, *, previous: bool = False) -> Session:
        """Stores one environment's episode so far, or the whole of the one before."""
        return keep_episode(self.group.sessions[index], name, previous)

    def close_extras(self, **_: Any) -> None:
        if hasattr(self, "_owned"):  # Gymnasium also calls this if __init__ failed
            self._owned.free()
