"""A rule that takes the place, in an experiment's spec, of a class that runs in Python.

It has the same parameters, and ends every trial at once. So the daemon works out its
conditions, seeds and columns as for any other variant, and Python then replaces its rows.
"""

from __future__ import annotations

from ..values import Json
from .interface import Interface

_SOURCE = '''import hebbd


class client(hebbd.Rule):
    """Stands for a rule that ran in Python, and that the daemon cannot run."""

    world_params = {world_params!r}
{params}
    def act(self, observation):
        return {action}

    def learn(self, step):
        assert step.tick < 0, "this rule runs only in Python"
'''
# With this method, the daemon refuses the placeholder, and its error has the assertion's message.
_LOCK = """
    def __init__(self, trial):
        assert trial.action_size < 0, "this rule ran in Python; give its class to hebbd.compare"
"""


def placeholder(interface: Interface, world_params: Json, params: Json) -> str:
    return _SOURCE.format(
        world_params=world_params,
        params="".join(f"    {name} = {value!r}\n" for name, value in params.items()),
        action=0 if interface.is_discrete else [0] * interface.action_size,
    )


def locked(spec: Json, names: set[str]) -> Json:
    """The spec that results keep. The daemon refuses to run it, and says to use `compare`."""
    variants = [
        _with_source(one, one["controller"]["source"] + _LOCK) if one["name"] in names else one
        for one in spec["variants"]
    ]
    return spec | {"variants": variants}


def unlocked(spec: Json) -> Json:
    """The spec from which the daemon can make a report."""
    variants = [
        _with_source(one, one["controller"]["source"].removesuffix(_LOCK))
        if isinstance(one["controller"], dict)
        else one
        for one in spec["variants"]
    ]
    return spec | {"variants": variants}


def _with_source(variant: Json, source: str) -> Json:
    return variant | {"controller": variant["controller"] | {"source": source}}
