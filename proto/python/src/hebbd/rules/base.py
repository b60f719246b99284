"""What a learning rule is given, and must do. One is made for each trial."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..values import Floats, Json


@dataclass
class Trial:
    """A trial, beside its twin: the built-in controller's trial that has the same seed."""

    seed: int
    params: Json  # the world's parameters, and the twin's
    observation_size: int
    # The weights that the twin begins with, by name.
    twin_weights: Callable[[], dict[str, Floats]]

    @cached_property
    def random(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)


class MazeRule(ABC):
    """The maze paper's protocol: learn while the autopilot drives, then drive with learning off.

    An observation is the rangefinders' activations and then the crumb sensors'.
    """

    def __init__(self, trial: Trial) -> None:
        self.trial = trial

    def learn(self, observation: Floats, turn: float, modulation: float) -> None:
        """One tick of training: what was seen, the autopilot's turn, and how that turned out."""
        raise NotImplementedError("a MazeRule needs learn or train")

    def train(self, observations: Floats, turns: Floats, modulations: Floats) -> None:
        """All of training, with a row a tick. Override it to learn in bulk."""
        for tick in zip(observations, turns.tolist(), modulations.tolist(), strict=True):
            self.learn(*tick)

    @abstractmethod
    def act(self, observation: Floats) -> float:
        """A turn from -1 (full right) to 1 (full left). More is clipped."""


class ArenaRule(ABC):
    """The arena paper's protocol: at every tick choose a behaviour, and then learn."""

    def __init__(self, trial: Trial) -> None:
        self.trial = trial

    @abstractmethod
    def act(self, inputs: Floats) -> int:
        """A behaviour from 0 to 3, for the seven inputs."""

    @abstractmethod
    def learn(self, inputs: Floats, teacher: Floats) -> None:
        """The teacher's four outputs for those inputs; zeros if it is off."""
