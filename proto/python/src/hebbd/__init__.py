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

_ENVIRONMENTS = {
    "Maze": {"world": "maze"},
    "Arena": {"world": "arena"},
    "MediumMaze": {"world": "maze", "map": "medium-maze"},
    "HardMaze": {"world": "maze", "map": "hard-maze"},
    "Kheperax": {"world": "maze", "map": "kheperax-standard"},
}
for _name, _keywords in _ENVIRONMENTS.items():
    gymnasium.register(
        f"hebbd/{_name}-v0",
        entry_point="hebbd.env:HebbdEnv",
        vector_entry_point="hebbd.vector_env:HebbdVectorEnv",
        kwargs=_keywords,
    )
