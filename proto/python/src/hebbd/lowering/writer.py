"""Puts the printed methods together into the text of a class."""

from __future__ import annotations

from dataclasses import dataclass

from ..errors import CompileError
from ..rules.base import Rule, is_number, parameters
from ..rules.interface import Interface
from ..rules.original import text_of_file
from ..rules.unset import unset_note
from ..values import Json
from .generator import GENERATOR
from .graph import Graph, Location
from .methods import ACTION, EFFECTS, FORM, Method, Tracer, location_of
from .printer import Line, Printer

_BODY = " " * 8
_ARGUMENTS = {"__init__": "trial", "act": "observation", "learn": "step"}


@dataclass
class Lowered:
    source: str
    locations: list[Location | None]  # where each line came from
    fixed: frozenset[str]  # with other values of these parameters, the text would differ
    late: frozenset[str]  # attributes that have no value until `act` or `learn` sets them

    def error(self, reason: str, line: int | None) -> CompileError:
        """An error at the user's line from which this line of `source` came."""
        return compile_error(reason, self.locations[line - 1] if line else None)


def compile_error(reason: str, location: Location | None) -> CompileError:
    if location is None:
        return CompileError(reason)
    text = "".join(text_of_file(location[0]).splitlines()[location[1] - 1 : location[1]])
    return CompileError(reason, *location, text.strip())


class Writer:
    def __init__(
        self, rule: type[Rule], interface: Interface, params: Json, tracer: Tracer, graph: Graph
    ) -> None:
        self._rule, self._interface, self._tracer, self._graph = rule, interface, tracer, graph
        self._values = parameters(rule) | params
        self._constants: dict[str, str] = {}

    def _body(self, method: Method, has_forms: bool, is_start: bool = False) -> list[Line]:
        outputs, tracer = method.outputs, self._tracer
        stores = {key.name: node for key, node in outputs.items() if not isinstance(key, str)}
        if has_forms and FORM in outputs:
            names = tracer.form_names()
            stores |= dict.fromkeys(names[-1:] if is_start else names, outputs[FORM])
        given = {node: slot.name for node, slot in tracer.given.items()} if is_start else None
        printer = Printer(
            method.body, stores, outputs.get(ACTION), outputs[EFFECTS], self._constants
        )
        return printer.lines(given)

    def _guards(self) -> list[str]:
        """Assertions that refuse a size or a value that the text was not written for."""
        interface, fixed = self._interface, self._graph.fixed
        expected = {
            "trial.observation_size": interface.observation_size,
            "trial.action_size": interface.action_size,
        }
        for name, value in self._values.items():
            if name in fixed and is_number(value):
                expected[f"self.{name}"] = value
        lines = []
        for name in sorted(self._tracer.world_params.read):
            lines.append(f'self._world_{name} = trial.params["{name}"]')
            if name in fixed:
                expected[f'trial.params["{name}"]'] = interface.params[name]
        advice = "to change it, give the Python class again"
        for text, value in expected.items():
            name = text.partition(".")[2].replace('"', "'")
            lines.append(f'assert {text} == {value!r}, "{name} is fixed at {value}; {advice}"')
        return lines

    def _form_after_keeping(self) -> list[str]:
        """The end of `__init__`. Under `keep_weights`, `self.form` is that of the last episode."""
        if len(self._tracer.form_names()) == 1:
            return []
        kept = self._tracer.kept_forms
        lines = [f"self._form = np.array({kept})[self.form]"]
        if -1 in kept:
            reason = "this rule cannot keep its public attributes and reset its private ones"
            lines.append(f'assert self._form >= 0, "{reason}"')
        return lines

    def _head(self, world_params: Json) -> list[str]:
        rule, defaults = self._rule, parameters(self._rule)
        name = rule.__name__ if rule.__name__.isascii() else "Rule"
        lines = [f"class {name}(hebbd.Rule):"]
        if summary := " ".join((rule.__doc__ or "").split("\n\n")[0].split()):
            lines += ['    """' + summary.replace("\\", "/").replace('"', "'") + '"""', ""]
        if world_params:
            lines.append(f"    world_params = {world_params!r}")
        for key, value in self._values.items():
            if is_number(value):
                keeps_default = key not in self._graph.fixed and is_number(defaults[key])
                default = defaults[key] if keeps_default else value
                lines.append(f"    {key} = {float(default) if type(value) is float else default!r}")
        for attribute, forms in self._tracer.unset_forms().items():
            lines.append("    " + unset_note(attribute, self._tracer.form_names()[0], forms))
        return lines

    def write(self, world_params: Json) -> Lowered:
        methods = self._tracer.trace()
        has_forms = len(self._tracer.forms) > 1
        bodies = {
            name: self._body(methods[name], has_forms, name == "__init__") for name in _ARGUMENTS
        }
        opening = self._guards()
        if any(GENERATOR in text for body in bodies.values() for text, _ in body):
            opening.append(f"{GENERATOR} = trial.random")
        start = location_of(self._rule.__init__)
        bodies["__init__"][:0] = [(_BODY + text, start) for text in opening]
        bodies["__init__"] += [(_BODY + text, start) for text in self._form_after_keeping()]

        head = ["import numpy as np", "", "import hebbd", ""]
        head += [f"{name} = {text}" for text, name in self._constants.items()]
        head += [""] * (2 if self._constants else 1) + self._head(world_params)
        lines: list[Line] = [(text, None) for text in head]
        for name, argument in _ARGUMENTS.items():
            location = location_of(getattr(self._rule, name))
            if bodies[name]:
                lines += [("", None), (f"    def {name}(self, {argument}):", location)]
                lines += [(text, at or location) for text, at in bodies[name]]
        fixed = self._graph.fixed | (
            set() if self._graph.strategy.allows_autopilot else {"train_ticks"}
        )
        source = "".join(f"{text}\n" for text, _ in lines)
        locations = [location for _, location in lines]
        return Lowered(source, locations, frozenset(fixed), self._tracer.late_names())
