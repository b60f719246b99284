"""What a learning rule is given, and must do."""

from __future__ import annotations

import inspect
import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from ..values import Floats, Json, plain_params

_PAPER_TRAIN_TICKS = 30_000


def _no_twin() -> dict[str, Floats]:
    raise TypeError("only a MazeRule or an ArenaRule that runs in Python has a twin")


@dataclass
class Trial:
    """What a rule is told as an episode begins.

    Each kind of sensor is an attribute too, such as `trial.rays`: its slice of the observation.
    """

    seed: int
    params: Json  # the world's parameters and the rule's, or those of its twin
    observation_size: int
    # The twin is the built-in controller's trial that has the same seed. This returns the weights
    # that the twin begins with, by name.
    twin_weights: Callable[[], dict[str, Floats]] = _no_twin
    action_size: int = 1
    sensors: Mapping[str, slice] = field(default_factory=dict)

    @cached_property
    def random(self) -> np.random.Generator:
        return np.random.default_rng(self.seed)

    def __getattr__(self, name: str) -> slice:
        sensors: Mapping[str, slice] = vars(self).get("sensors", {})
        if name not in sensors:
            raise AttributeError(f"a trial has no `{name}`; its sensors are {', '.join(sensors)}")
        return sensors[name]


class Transition(SimpleNamespace):
    """What happened in one move: the `step` that `learn` is given."""

    observation: Floats
    action: Any  # as asked of the motors: an array in the maze, and an integer in the arena
    next_observation: Floats
    reward: float
    terminated: bool
    tick: int  # of the episode, from 0
    training: bool  # whether the autopilot drove
    modulation: float  # in the maze
    touching: bool  # in the maze
    teacher: Floats  # in the arena: the advice for `observation`


class Rule(ABC):
    """A controller of your own. Class attributes are its parameters, and `self` is its state."""

    # Replaces the defaults of some of the world's parameters.
    world_params: ClassVar[Mapping[str, Any]] = {}

    def __init__(self, trial: Trial) -> None:
        """Runs at the start of each episode."""
        self.trial = trial

    @abstractmethod
    def act(self, observation: Floats) -> Any:
        """In the maze, `action_size` numbers from -1 to 1. In the arena, a behaviour's index."""

    if TYPE_CHECKING:  # so that MazeRule and ArenaRule may take other arguments

        def learn(self, *args: Any, **kwargs: Any) -> None: ...

    else:

        def learn(self, step: Transition) -> None:
            """Runs after every move, whoever drove."""

    def _after_move(self, step: Transition) -> None:
        self.learn(step)


class MazeRule(Rule):
    """The maze paper's protocol: learn while the autopilot drives, then drive with learning off.

    An observation is the rangefinders' activations and then the crumb sensors'.
    """

    def learn(self, observation: Floats, turn: float, modulation: float) -> None:
        """One tick of training: what was seen, the autopilot's turn, and its modulation."""
        raise NotImplementedError("a MazeRule needs learn or train")

    def train(self, observations: Floats, turns: Floats, modulations: Floats) -> None:
        """All of training, with a row for each tick. Override it to learn in bulk."""
        for tick in zip(observations, turns.tolist(), modulations.tolist(), strict=True):
            self.learn(*tick)

    @abstractmethod
    def act(self, observation: Floats) -> float:
        """A turn from -1 (full right) to 1 (full left). More is clipped."""

    def _after_move(self, step: Transition) -> None:
        if step.training:
            self.learn(step.observation, float(step.action[0]), step.modulation)


class ArenaRule(Rule):
    """The arena paper's protocol: at every tick choose a behaviour, and then learn."""

    @abstractmethod
    def act(self, inputs: Floats) -> int:
        """A behaviour from 0 to 3, for the seven inputs."""

    @abstractmethod
    def learn(self, inputs: Floats, teacher: Floats) -> None:
        """The teacher's four outputs for those inputs; zeros if it is off."""

    def _after_move(self, step: Transition) -> None:
        self.learn(step.observation, step.teacher)


def is_rule(thing: object) -> bool:
    return isinstance(thing, type) and issubclass(thing, Rule)


def world_of(rule: type[Rule]) -> str | None:
    """The one world that the rule is for, or None if it can run in any."""
    if issubclass(rule, MazeRule):
        return "maze"
    return "arena" if issubclass(rule, ArenaRule) else None


def world_defaults(rule: type[Rule]) -> Json:
    """The rule's own defaults for the world's parameters."""
    defaults = plain_params(rule.world_params)
    return (
        {"train_ticks": _PAPER_TRAIN_TICKS} | defaults if issubclass(rule, MazeRule) else defaults
    )


def check_world(rule: type[Rule], world: str) -> None:
    if world_of(rule) not in (None, world):
        raise ValueError(f"{rule.__name__} is for the {world_of(rule)}, not the {world}")


def check_names(rule: type[Rule]) -> None:
    """Refuses a misspelt `act`, `learn` or `world_params`, which would otherwise be ignored."""
    if getattr(rule.act, "__isabstractmethod__", False):
        raise TypeError(f"{rule.__name__} needs a method `act(self, observation)`")
    for name, value in parameters(rule).items():
        if isinstance(value, Mapping) and get_close_matches(name.lower(), ["world_params"], 1, 0.8):
            raise TypeError(f"{rule.__name__} has `{name}`; did you mean `world_params`?")
    if rule.learn is not Rule.learn:
        return
    methods = dict(inspect.getmembers(rule, inspect.isfunction))
    used = {name for method in methods.values() for name in method.__code__.co_names}
    for name in sorted(methods.keys() - used - vars(Rule).keys()):
        if list(inspect.signature(methods[name]).parameters)[1:] == ["step"]:
            raise TypeError(f"{rule.__name__}.{name} is never called; did you mean `learn`?")


def parameters(rule: type[Rule]) -> Json:
    """Its class attributes that are data, with their defaults."""
    found: Json = {}
    for owner in reversed(rule.__mro__):
        found |= vars(owner)
    return {
        name: value.item() if isinstance(value, np.generic) else value
        for name, value in found.items()
        if name[0] != "_" and name != "world_params"
        if not (callable(value) or hasattr(value, "__get__"))
    }


def is_number(value: object) -> bool:
    """Whether the daemon can hold it as a parameter."""
    return isinstance(value, int | float) and math.isfinite(value)


def with_parameters(rule: type[Rule], values: Mapping[str, Any]) -> type[Rule]:
    if not values:
        return rule
    return type(rule.__name__, (rule,), {"__module__": rule.__module__, **values})
