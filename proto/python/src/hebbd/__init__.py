"""The client of hebbd. Importing it also registers hebbd/Maze-v0 and hebbd/Arena-v0."""

import gymnasium

from .client import Client, connect
from .comparison import compare
from .errors import (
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
from .experiment import Experiment
from .group import Group, GroupStep
from .results import Results
from .rules import ArenaRule, MazeRule, Trial
from .session import Session, Step
from .version import __version__

__all__ = [
    "ArenaRule",
    "Client",
    "Conflict",
    "ConnectionLost",
    "EpisodeEnded",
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
    "Session",
    "Step",
    "Storage",
    "TickMismatch",
    "Trial",
    "Unauthorized",
    "Unavailable",
    "VersionMismatch",
    "__version__",
    "compare",
    "connect",
]

for _world in "maze", "arena":
    gymnasium.register(
        f"hebbd/{_world.title()}-v0",
        entry_point="hebbd.env:HebbdEnv",
        vector_entry_point="hebbd.vector_env:HebbdVectorEnv",
        kwargs={"world": _world},
    )
