"""`keep_weights` for a rule that runs in Python, with the meaning that it has on the daemon.

__init__ runs again. Each public attribute then has its value from the episode before, and each
private one, whose name begins with an underscore, has the value that __init__ gave it.
"""

from __future__ import annotations

import copy
from enum import Enum
from functools import partial
from types import FunctionType, MethodType
from typing import Any

import numpy as np

from .base import Rule, Trial


def _merged(old: Any, new: Any, seen: set[int]) -> Any:
    """The value `old`, in which any private attributes have their values from `new`."""
    if old is new:
        return old
    if isinstance(old, Trial | np.random.Generator | FunctionType | MethodType | partial):
        return old if new is None else new
    if isinstance(new, np.ndarray) and np.shape(old) == new.shape:
        new[...] = old  # which keeps any views of it
        return new
    if type(old) is not type(new) or isinstance(old, Enum | type):
        return old
    if isinstance(old, dict):
        new.update({key: _merged(item, new.get(key), seen) for key, item in old.items()})
    elif type(old) in (list, tuple) and len(old) == len(new):
        return type(old)(_merged(*pair, seen) for pair in zip(old, new, strict=True))
    elif hasattr(old, "__dict__"):
        _merge_attributes(old, new, seen)
    else:
        return old
    return new


def _merge_attributes(old: Any, new: Any, seen: set[int]) -> None:
    if id(old) in seen:  # a part may refer back to its owner
        return
    seen.add(id(old))
    for name, value in vars(old).items():
        if not name.startswith("_"):
            vars(new)[name] = _merged(value, vars(new).get(name), seen)


def restart_with_weights(old: Rule, trial: Trial) -> Rule:
    """A new object for the next episode. Its __init__ already sees the old public values."""
    kept = {
        name: value
        for name, value in vars(old).items()
        if not name.startswith("_") and isinstance(value, np.ndarray | float)
    }

    def assign(self: Rule, name: str, value: Any) -> None:
        fits = name in kept and np.shape(value) == np.shape(kept[name])
        object.__setattr__(self, name, copy.copy(kept[name]) if fits else value)

    rule = type(old)
    new: Rule = type(rule.__name__, (rule,), {"__setattr__": assign})(trial)
    new.__class__ = rule
    _merge_attributes(old, new, set())
    return new
