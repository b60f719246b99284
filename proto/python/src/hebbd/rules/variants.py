"""Turns the classes in an experiment's spec into variants that the daemon takes.

The daemon cannot sweep a parameter that the lowered text depends on, such as a layer's size. So the
class is lowered once for each value of such a parameter, and each text becomes a variant.
"""

from __future__ import annotations

import itertools
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..errors import CompileError
from ..specs import axis_values, name_of
from ..values import Json, given, plain_params
from .base import (
    MazeRule,
    Rule,
    check_names,
    check_world,
    is_number,
    is_rule,
    parameters,
    world_defaults,
    world_of,
)
from .compiling import compile_for
from .original import original_text
from .placeholder import placeholder
from .remote_world import RemoteWorld

if TYPE_CHECKING:
    from ..client import Client

_NAME_MAX = 100


@dataclass
class RuleVariant:
    """A variant that was made from a class."""

    entry: Json  # in the spec's `variants`
    rule: type[Rule]
    is_compiled: bool
    twin: str | None
    daemon_params: set[str]  # the rule's own parameters that the daemon knows of
    python_params: Json  # the values of its other parameters, such as strings
    labels: Json  # those of `python_params` that are swept


class _ClassVariant:
    """One variant of the spec, whose controller is a class."""

    def __init__(self, world: RemoteWorld, spec: Json, variant: Json) -> None:
        self._world, self._variant, self._shared = world, variant, spec["params"]
        self._all_axes = {name: axis_values(axis) for name, axis in spec["axes"].items()}
        self._rule: type[Rule] = variant["controller"]
        self._own = plain_params(variant.get("params"))
        self._defaults = parameters(self._rule)  # of all its parameters that are not the world's
        self._twin: str | None = None
        self._twin_params: Json = {}

    def copy_twin(self, twin: Json) -> None:
        """Takes the twin's values for the world's parameters, and the axes that sweep the twin."""
        world, twin_overrides = self._world, twin.get("params", {})
        firsts = {name: values[0] for name, values in self._all_axes.items()}
        has = world.parameters_of(twin["controller"])
        wanted = {k: v for k, v in (self._shared | firsts | twin_overrides).items() if k in has}
        with world.session(twin["controller"], wanted) as session:
            params = session["params"]
        swept = self._all_axes.keys() - twin_overrides.keys()
        defaults = {name: param["default"] for name, param in world.params.items()}
        defaults |= world_defaults(self._rule)
        for name, value in world.select_params(params).items():
            is_set = name in twin_overrides or name in self._shared
            if name in swept or (name in self._rule.world_params and not is_set):
                continue
            if is_set or value != defaults[name]:
                self._own.setdefault(name, value)
        self._own = given(episodes=twin_overrides.get("episodes")) | self._own
        self._twin = name_of(twin)
        self._twin_params = {name: params[name] for name in params.keys() - world.params.keys()}
        # Keep the class's own parameters that the caller gave, and the twin's that are swept.
        named = (self._shared | self._all_axes | self._own).keys() - world.params.keys()
        self._defaults = {
            name: value
            for name, value in (self._twin_params | self._defaults).items()
            if name in (named if name in self._defaults else swept)
        }

    def check_training(self) -> None:
        defaults = world_defaults(self._rule)
        if any((defaults | params)["train_ticks"] for _, params in self._cases({"train_ticks"})):
            return
        raise ValueError(
            f"{self._rule.__name__} learns only while the autopilot drives, and here train_ticks "
            "is 0; raise it, choose a `twin` that has a training phase, or subclass hebbd.Rule to "
            "learn from the robot's own driving"
        )

    def _takes(self, name: str) -> bool:
        return name in self._defaults or name in self._world.params

    def _axes(self) -> dict[str, list[Any]]:
        axes = self._all_axes.items()
        return {
            name: values for name, values in axes if self._takes(name) and name not in self._own
        }

    def _non_numeric_axes(self) -> set[str]:
        axes = self._axes()
        own = axes.keys() & self._defaults.keys()
        return {name for name in own if not all(map(is_number, axes[name]))}

    def _cases(self, split: set[str]) -> Iterator[tuple[Json, Json]]:
        """For each point of the `split` axes, yields that point and all of its parameters."""
        axes = self._axes()
        shared = {name: value for name, value in self._shared.items() if self._takes(name)}
        for name, values in axes.items():
            is_real = name not in split and any(type(value) is float for value in values)
            shared[name] = float(values[0]) if is_real and name in self._defaults else values[0]
        names = [name for name in axes if name in split]
        for case in itertools.product(*[axes[name] for name in names]):
            point = dict(zip(names, case, strict=True))
            params = shared | self._own | point
            yield point, {name: value for name, value in params.items() if name != "episodes"}

    def _own_values(self, params: Json) -> Json:
        return {name: params.get(name, default) for name, default in self._defaults.items()}

    def _make_variant(
        self,
        point: Json,
        params: Json,
        controller: Json,
        daemon_params: set[str],
        is_compiled: bool,
    ) -> RuleVariant:
        values = {k: v for k, v in self._own_values(params).items() if k not in daemon_params}
        name = " ".join([self._variant["name"], *[f"{key}={point[key]}" for key in point]])
        own = {key: value for key, value in (self._own | point).items() if key not in values}
        entry = self._variant | {"name": name[:_NAME_MAX], "controller": controller, "params": own}
        labels = {key: point[key] for key in point if key in values}
        return RuleVariant(
            entry, self._rule, is_compiled, self._twin, daemon_params, values, labels
        )

    def _resizing_axes(self) -> set[str]:
        """The world's axes that change the observation, judging by their first and last values."""
        world, found = self._world, set()
        params = world_defaults(self._rule) | next(self._cases(set()))[1]
        for name, values in self._axes().items():
            if name in world.params and not world.params[name]["live"]:
                ends = [world.interface(params | {name: end}) for end in (values[0], values[-1])]
                if ends[0].sensors != ends[1].sensors:
                    found.add(name)
        return found

    def compiled(self) -> list[RuleVariant]:
        """Repeats until every axis that the lowered text depends on has been split."""
        of_twin = self._defaults.keys() - parameters(self._rule).keys()
        split = self._non_numeric_axes() | self._resizing_axes() | of_twin
        while True:
            made, fixed = [], set[str]()
            for point, params in self._cases(split):
                interface = self._world.interface(world_defaults(self._rule) | params)
                interface.twin_params = self._twin_params | {name: params[name] for name in of_twin}
                its_own = {name: value for name, value in params.items() if name not in of_twin}
                compiled = compile_for(self._rule, interface, its_own)
                compiled.check(self._world)
                fixed |= compiled.lowered.fixed & self._axes().keys()
                daemon_params = {
                    name for name, value in self._own_values(params).items() if is_number(value)
                }
                made.append(
                    self._make_variant(
                        point, params, compiled.controller, daemon_params - of_twin, True
                    )
                )
            if fixed <= split:
                return made
            split |= fixed

    def in_python(self) -> Iterator[RuleVariant]:
        split = self._non_numeric_axes()
        for point, params in self._cases(split):
            values = self._own_values(params)
            daemon_params = [
                name for name, value in values.items() if is_number(value) and name not in split
            ]
            interface = self._world.interface(world_defaults(self._rule) | params)
            numbers = {name: values[name] for name in daemon_params}
            source = placeholder(interface, world_defaults(self._rule), numbers)
            controller = given(source=source, original=original_text(self._rule))
            yield self._make_variant(point, params, controller, set(daemon_params), False)


def _variants_of(variant: _ClassVariant, name: str, native: bool | None) -> list[RuleVariant]:
    try:
        if native is not False:
            return variant.compiled()
    except CompileError as error:
        if native:
            raise
        warnings.warn(f"{name} cannot be compiled, so it runs in Python: {error}", stacklevel=4)
    return list(variant.in_python())


def expand(
    client: Client, spec: Json, native: bool | None, twin: str | None = None
) -> tuple[Json, list[RuleVariant]]:
    """Returns the spec without classes, and the variants that were made from them."""
    world = RemoteWorld(client, spec["world"], client.resolve_map(spec.get("map")))
    others = {name_of(one): one for one in spec["variants"] if not is_rule(one["controller"])}
    if twin is not None and twin not in others:
        raise ValueError(f"twin must be one of {', '.join(others)}")
    names, entries, made = set(others), [], list[RuleVariant]()
    taken: set[str] = set()  # the shared parameters and axes that some variant takes on the daemon
    for entry in spec["variants"]:
        rule = entry["controller"]
        if not is_rule(rule):
            entries.append(entry)
            taken |= {"episodes", *world.parameters_of(rule)} - entry.get("params", {}).keys()
            continue
        check_world(rule, world.name)
        check_names(rule)
        name = name_of(entry)
        while name in names:
            name += "'"
        names.add(name)
        variant = _ClassVariant(world, spec, entry | {"name": name})
        if world_of(rule) and others:
            variant.copy_twin(others[twin or next(iter(others))])
        if issubclass(rule, MazeRule):
            variant.check_training()
        # A MazeRule or an ArenaRule runs in Python by default.
        is_native = False if native is None and world_of(rule) else native
        for one in _variants_of(variant, name, is_native):
            made.append(one)
            entries.append(one.entry)
            taken |= {"episodes", *world.params, *one.daemon_params} - one.entry["params"].keys()
    # The daemon refuses a parameter that no variant takes, so remove those that only Python uses.
    python_only = {name for one in made for name in one.python_params | one.entry["params"]} - taken
    spec = spec | given(map=world.map) | {"variants": entries}
    for section in "params", "axes":
        spec[section] = {
            name: value for name, value in spec[section].items() if name not in python_only
        }
    return spec, made
