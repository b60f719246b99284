"""The client of hebbd. Importing it also registers its Gymnasium environments."""

import gymnasium

from .client import Client, connect
from .comparison import compare
from .errors import (
    CompileError,
    Conflict,
    ConnectionLost,
    EpisodeEnded,
    Forbidden,
    HebbdError,
    InvalidParams,
    Limit,
    NotFound,
    Storage,
    TickMismatch,
    Unauthorized,
    Unavailable,
    VersionMismatch,
)
from .evaluator import Evaluator
from .experiment import Experiment
from .group import Group, GroupStep
from .results import Results
from .rules import ArenaRule, MazeRule, Rule, Transition, Trial
from .rules.compiling import compile
from .session import Session, Step
from .version import __version__
from .worlds import WORLDS as _WORLDS

__all__ = [
    "ArenaRule",
    "Client",
    "CompileError",
    "Conflict",
    "ConnectionLost",
    "EpisodeEnded",
    "Evaluator",
    "Experiment",
    "Forbidden",
    "Group",
    "GroupStep",
    "HebbdError",
    "InvalidParams",
    "Limit",
    "MazeRule",
    "NotFound",
    "Results",
    "Rule",
    "Session",
    "Step",
    "Storage",
    "TickMismatch",
    "Transition",
    "Trial",
    "Unauthorized",
    "Unavailable",
    "VersionMismatch",
    "__version__",
    "compare",
    "compile",
    "connect",
]

for _world_name, _world in _WORLDS.items():
    for _name, _map in _world.environments.items():
        gymnasium.register(
            f"hebbd/{_name}-v0",
            entry_point="hebbd.env:HebbdEnv",
            vector_entry_point="hebbd.vector_env:HebbdVectorEnv",
            kwargs={"world": _world_name} | ({"map": _map} if _map else {}),
        )
