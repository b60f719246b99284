"""Reads pickles of earlier releases, which hold each attribute under the name that it had then."""

from collections.abc import Callable
from typing import Any


def renaming(**new_names: str) -> Callable[[object, dict[str, Any]], None]:
    """Makes a `__setstate__`. Each keyword is a former name, and its value is the present one."""

    def set_state(self: object, state: dict[str, Any]) -> None:
        vars(self).update({new_names.get(name, name): value for name, value in state.items()})

    return set_state
