"""A Stable-Baselines3 VecEnv on a temporary group. It needs `pip install hebbd[sb3]`."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.vec_env import VecEnv

from .drawing import Frame
from .task import check_options
from .values import Flags, Floats, Json
from .vector_env import HebbdVectorEnv

Indices = int | Iterable[int] | None


class HebbdVecEnv(VecEnv):  # type: ignore[misc, unused-ignore]  # its types may not be installed
    """Takes the keyword arguments of Task. Wrap it in VecMonitor for episode statistics."""

    def __init__(self, world: str, num_envs: int, **options: Any) -> None:
        self.envs = envs = HebbdVectorEnv(
            world, num_envs, autoreset_mode=AutoresetMode.SAME_STEP, **options
        )
        self._actions: Any = None
        super().__init__(num_envs, envs.single_observation_space, envs.single_action_space)

    def reset(self) -> Floats:
        for options in self._options:
            check_options(options)
        observations, signals = self.envs.reset(seed=self._seeds)
        for name in self.envs.task.signals:
            for info, value in zip(self.reset_infos, signals[name], strict=True):
                info[name] = value
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Floats, Floats, Flags, list[Json]]:
        step = self.envs.advance(self._actions)
        cut_short = np.logical_and(step.truncated, ~step.terminated).tolist()
        infos: list[Json] = [{"TimeLimit.truncated": flag} for flag in cut_short]
        for name, values in step.fields.items():
            for info, value in zip(infos, values, strict=True):
                info[name] = value
        for observation, ending in zip(step.final_observations, step.final_fields, strict=True):
            member = ending.pop("member")
            infos[member] |= self.envs.task.info_of(ending) | {"terminal_observation": observation}
        return step.observations, step.rewards, step.ended, infos

    def get_images(self) -> list[Frame]:
        return list(self.envs.render() or ())

    def close(self) -> None:
        self.envs.close()

    # The members are sessions in the daemon, and have no Python objects. So each of them reports
    # the attributes of the vector environment.
    def get_attr(self, attr_name: str, indices: Indices = None) -> list[Any]:
        return [getattr(self.envs, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Indices = None) -> None:
        raise AttributeError("members have no attributes; change envs.group.sessions[i] with set()")

    def env_method(
        self, method_name: str, *arguments: Any, indices: Indices = None, **keywords: Any
    ) -> list[Any]:
        """Calls a method of HebbdVectorEnv that takes an index first, such as "keep"."""
        method = getattr(self.envs, method_name)
        return [method(index, *arguments, **keywords) for index in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: type, indices: Indices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]
