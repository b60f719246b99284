"""Turns the classes in an experiment's spec into variants that the daemon takes.

A parameter that the lowered text depends on, such as a layer's size, cannot be an axis there. So
the class is lowered once for each of its values, and each becomes a variant.
"""

from __future__ import annotations

import itertools
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..errors import CompileError
from ..specs import axis_values, name_of
from ..values import Json, given
from .base import Rule, check_names, is_number, is_rule, parameters
from .compiling import World, compile_for, plain_params, world_defaults, world_of
from .original import original_text
from .placeholder import placeholder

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
    held: set[str]  # the parameters, beyond the world's, that the daemon holds for it
    values: Json  # of the others, such as words
    labels: Json  # those of `values` that are swept


class _ClassVariant:
    """One variant of the spec, whose controller is a class."""

    def __init__(self, world: World, spec: Json, variant: Json) -> None:
        self._world, self._variant, self._shared = world, variant, spec["params"]
        self._all_axes = {name: axis_values(axis) for name, axis in spec["axes"].items()}
        self._rule: type[Rule] = variant["controller"]
        self._own = plain_params(variant.get("params"))
        self._defaults = parameters(self._rule)  # of all that it has beyond the world's
        self._twin: str | None = None
        self._twin_params: Json = {}

    def follow(self, twin: Json) -> None:
        """Takes the world of its twin, and is swept wherever the twin is."""
        world, twins_own = self._world, twin.get("params", {})
        firsts = {name: values[0] for name, values in self._all_axes.items()}
        has = world.parameters_of(twin["controller"])
        wanted = {k: v for k, v in (self._shared | firsts | twins_own).items() if k in has}
        with world.session(twin["controller"], wanted) as session:
            params = session["params"]
        swept = self._all_axes.keys() - twins_own.keys()
        defaults = {name: param["default"] for name, param in world.params.items()}
        defaults |= world_defaults(self._rule)
        for name, value in world.own(params).items():
            is_set = name in twins_own or name in self._shared
            if name in swept or (name in self._rule.world_params and not is_set):
                continue
            if is_set or value != defaults[name]:
                self._own.setdefault(name, value)
        self._own = given(episodes=twins_own.get("episodes")) | self._own
        self._twin = name_of(twin)
        self._twin_params = {name: params[name] for name in params.keys() - world.params.keys()}
        # Its class attributes are its own affair unless the caller names them.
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

    def _word_axes(self) -> set[str]:
        axes = self._axes()
        own = axes.keys() & self._defaults.keys()
        return {name for name in own if not all(map(is_number, axes[name]))}

    def _cases(self, split: set[str]) -> Iterator[tuple[Json, Json]]:
        """For each variant, its values on the axes that are split, and all that it is given."""
        axes = self._axes()
        shared = {name: value for name, value in self._shared.items() if self._takes(name)}
        for name, values in axes.items():
            is_real = name not in split and any(type(value) is float for value in values)
            shared[name] = float(values[0]) if is_real and name in self._defaults else values[0]
        names = [name for name in axes if name in split]
        for case in itertools.product(*[axes[name] for name in names]):
            place = dict(zip(names, case, strict=True))
            params = shared | self._own | place
            yield place, {name: value for name, value in params.items() if name != "episodes"}

    def _own_values(self, params: Json) -> Json:
        return {name: params.get(name, default) for name, default in self._defaults.items()}

    def _made(
        self, place: Json, params: Json, controller: Json, held: set[str], is_compiled: bool
    ) -> RuleVariant:
        values = {k: v for k, v in self._own_values(params).items() if k not in held}
        name = " ".join([self._variant["name"], *[f"{key}={place[key]}" for key in place]])
        own = {key: value for key, value in (self._own | place).items() if key not in values}
        entry = self._variant | {"name": name[:_NAME_MAX], "controller": controller, "params": own}
        labels = {key: place[key] for key in place if key in values}
        return RuleVariant(entry, self._rule, is_compiled, self._twin, held, values, labels)

    def _resizing_axes(self) -> set[str]:
        """The world's axes that change the observation, judging by their first and last values."""
        world, found = self._world, set()
        params = world_defaults(self._rule) | next(self._cases(set()))[1]
        for name, values in self._axes().items():
            if name in world.params and not world.params[name]["live"]:
                ends = [world.setting(params | {name: end}) for end in (values[0], values[-1])]
                if ends[0].sensors != ends[1].sensors:
                    found.add(name)
        return found

    def compiled(self) -> list[RuleVariant]:
        of_twin = self._defaults.keys() - parameters(self._rule).keys()
        split = self._word_axes() | self._resizing_axes() | of_twin
        while True:
            made, fixed = [], set[str]()
            for place, params in self._cases(split):
                setting = self._world.setting(world_defaults(self._rule) | params)
                setting.twin_params = self._twin_params | {name: params[name] for name in of_twin}
                its_own = {name: value for name, value in params.items() if name not in of_twin}
                compiled = compile_for(self._rule, setting, its_own)
                compiled.check(self._world)
                fixed |= compiled.lowered.fixed & self._axes().keys()
                held = {
                    name for name, value in self._own_values(params).items() if is_number(value)
                }
                made.append(self._made(place, params, compiled.controller, held - of_twin, True))
            if fixed <= split:
                return made
            split |= fixed

    def in_python(self) -> Iterator[RuleVariant]:
        split = self._word_axes()
        for place, params in self._cases(split):
            values = self._own_values(params)
            held = [
                name for name, value in values.items() if is_number(value) and name not in split
            ]
            setting = self._world.setting(world_defaults(self._rule) | params)
            numbers = {name: values[name] for name in held}
            source = placeholder(setting, world_defaults(self._rule), numbers)
            controller = given(source=source, original=original_text(self._rule))
            yield self._made(place, params, controller, set(held), False)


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
    """The spec with no classes in it, and what became of them. The rest is as for `compare`."""
    world = World(client, spec["world"], client.resolve_map(spec.get("map")))
    others = {name_of(one): one for one in spec["variants"] if not is_rule(one["controller"])}
    if twin is not None and twin not in others:
        raise ValueError(f"twin must be one of {', '.join(others)}")
    names, entries, made = set(others), [], list[RuleVariant]()
    taken: set[str] = set()  # the shared parameters and axes that the daemon has a use for
    for entry in spec["variants"]:
        rule = entry["controller"]
        if not is_rule(rule):
            entries.append(entry)
            taken |= {"episodes", *world.parameters_of(rule)} - entry.get("params", {}).keys()
            continue
        if world_of(rule) not in (None, world.name):
            raise ValueError(f"{rule.__name__} is for the {world_of(rule)}, and this is not")
        check_names(rule)
        name = name_of(entry)
        while name in names:
            name += "'"
        names.add(name)
        variant = _ClassVariant(world, spec, entry | {"name": name})
        if world_of(rule) and others:
            variant.follow(others[twin or next(iter(others))])
        if world_of(rule) == "maze":
            variant.check_training()
        for one in _variants_of(variant, name, bool(native) if world_of(rule) else native):
            made.append(one)
            entries.append(one.entry)
            taken |= {"episodes", *world.params, *one.held} - one.entry["params"].keys()
    # The daemon refuses a name that no variant takes, so those that the classes used up must go.
    used_up = {name for one in made for name in one.values | one.entry["params"]} - taken
    spec = spec | given(map=world.map) | {"variants": entries}
    for home in "params", "axes":
        spec[home] = {name: value for name, value in spec[home].items() if name not in used_up}
    return spec, made
