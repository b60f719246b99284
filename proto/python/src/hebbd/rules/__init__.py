"""Learning rules of your own: subclass Rule, and give it wherever a controller's name goes."""

from .base import ArenaRule, MazeRule, Rule, Transition, Trial
from .oja import Oja
from .raahn import Raahn

__all__ = ["ArenaRule", "MazeRule", "Oja", "Raahn", "Rule", "Transition", "Trial"]
