"""Learning rules of your own: subclass MazeRule or ArenaRule, and give it to hebbd.compare."""

from .base import ArenaRule, MazeRule, Trial
from .oja import Oja
from .raahn import Raahn

__all__ = ["ArenaRule", "MazeRule", "Oja", "Raahn", "Trial"]
