"""Finds out whether a rule that runs in Python has diverged, as a compiled one would have."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from .base import Rule, Trial

# These keep the search quick, however much the rule stores.
_LAST_ITEMS = 20  # of a list, since a long one is usually a log that grows at its end
_ITEMS_MAX = 200  # of any one object or dict


def _numbers(thing: Any, path: str, seen: set[int]) -> Iterator[tuple[str, Any]]:
    if isinstance(thing, float | np.floating | np.ndarray):
        yield path, thing
    elif id(thing) not in seen and not isinstance(thing, Trial | type):
        seen.add(id(thing))
        items = getattr(thing, "__dict__", {})
        if isinstance(thing, list | tuple | dict):
            items = thing if isinstance(thing, dict) else dict(enumerate(thing[-_LAST_ITEMS:]))
        for key, item in list(items.items())[:_ITEMS_MAX]:
            yield from _numbers(item, f"{path}.{key}", seen)


def find_nan(learner: Rule) -> str | None:
    for path, value in _numbers(learner, "self", set()):
        if np.asarray(value).dtype.kind == "f" and np.isnan(value).any():
            return f"{path} is not a number"
    return None


def cause_of_divergence(learner: Rule, error: Exception) -> str | None:
    """Why an error in a method counts as a divergence. None if it is a mistake in the code."""
    if cause := find_nan(learner):
        return cause
    is_numeric = isinstance(error, ArithmeticError | np.linalg.LinAlgError)
    is_numeric |= isinstance(error, ValueError) and "nan" in str(error).lower()
    is_out_of_range = isinstance(error, IndexError) and "out of" in str(error)
    return f"{type(error).__name__}: {error}" if is_numeric or is_out_of_range else None
