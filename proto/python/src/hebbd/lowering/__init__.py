"""Turns a rule in everyday NumPy into one in the core subset, which the daemon compiles.

    mirror      copies the user's program, with stand_ins for NumPy and the builtins
    methods     runs it on values that record what is done to them (values, views, calls)
    control     takes both sides of each branch and merges them (heap, statements)
    state       turns whatever the rule keeps in `self` into flat attributes
    printer     writes the recorded graph as Python

docs/architecture.md explains the method.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from types import TracebackType

import numpy as np

from ..errors import CompileError
from ..rules.base import MazeRule, Rule, is_number, parameters
from ..rules.original import text_of_file
from ..rules.setting import Setting
from ..values import Json
from .generator import GENERATOR
from .graph import CURRENT, USER_SCOPE, Graph, Place, Refusal, Strategy, TooManyForms, TooManyPaths
from .methods import ACTION, EFFECTS, FORM, Method, Shadowed, Tracer, place_of
from .printer import Line, Printer
from .values import Aliased

_BODY = " " * 8
_HEADS = {"__init__": "trial", "act": "observation", "learn": "step"}


@dataclass
class Lowered:
    source: str
    places: list[Place | None]  # where each line came from
    fixed: frozenset[str]  # with other values of these parameters, the text would differ
    late: frozenset[str]  # attributes that have no value until `act` or `learn` sets them

    def error(self, reason: str, line: int | None) -> CompileError:
        """For a line of the source."""
        return compile_error(reason, self.places[line - 1] if line else None)


def compile_error(reason: str, place: Place | None) -> CompileError:
    if place is None:
        return CompileError(reason)
    text = "".join(text_of_file(place[0]).splitlines()[place[1] - 1 : place[1]])
    return CompileError(reason, *place, text.strip())


def _users_line(traceback: TracebackType | None) -> Place | None:
    place = None
    while traceback:
        if USER_SCOPE in traceback.tb_frame.f_builtins:
            place = traceback.tb_frame.f_code.co_filename, traceback.tb_lineno
        traceback = traceback.tb_next
    return place


def _explained(fault: BaseException, method: Place | None) -> CompileError:
    place = _users_line(fault.__traceback__) or method
    if not isinstance(fault, Refusal):
        return compile_error(f"{type(fault).__name__}: {fault}", place)
    reason, place = str(fault), fault.place or place
    if isinstance(fault, TooManyPaths) and place and not text_of_file(place[0]):
        reason += ", or define the class in a file or a notebook, where hebbd can read its text"
    return compile_error(reason, place)


def _next_strategy(tried: Graph, fault: BaseException, setting: Setting) -> Strategy | None:
    strategy = tried.strategy
    if isinstance(fault, Shadowed):
        return strategy
    if tried.has_mixed_forms:
        return replace(strategy, mixes_forms=False)
    if isinstance(fault, Aliased) and not strategy.exact_aliases:
        return replace(strategy, exact_aliases=True)
    if isinstance(fault, NameError) and fault.name and fault.name not in strategy.needed_locals:
        return replace(strategy, needed_locals=strategy.needed_locals | {fault.name})
    if tried.branching - strategy.constants:
        return replace(strategy, constants=strategy.constants | tried.branching)
    if setting.params.get("train_ticks") == 0 and strategy.allows_autopilot:
        return replace(strategy, allows_autopilot=False)
    if tried.has_kept_reals:
        return replace(strategy, keeps_reals=False)
    if tried.has_rings:
        return replace(strategy, uses_rings=False)
    if tried.has_loops:
        return replace(strategy, rolls_loops=False)
    return None


def lower(rule: type[Rule], setting: Setting, params: Json, world_params: Json) -> Lowered:
    """`params` has other values for some of the rule's parameters."""
    if issubclass(rule, MazeRule) and rule.train is not MazeRule.train:
        reason = "a compiled rule learns one tick at a time, so it needs `learn` and not `train`"
        raise compile_error(reason, place_of(rule.train))
    strategy, with_rings = Strategy(), None
    while True:
        current, tracer = Graph(strategy), None
        outer = CURRENT.set(current)
        try:
            with np.errstate(all="ignore"):
                tracer = Tracer(rule, setting, parameters(rule) | params)
                return _Writer(rule, setting, params, tracer, current).write(world_params)
        except (Refusal, Exception) as fault:
            error = _explained(fault, tracer.place if tracer else None)
            if current.has_rings:
                with_rings = error
            if following := _next_strategy(current, fault, setting):
                strategy = following
                continue
            # Without a ring, a long deque always has too many forms, which hides the real cause.
            if with_rings and isinstance(fault, TooManyForms):
                error = with_rings
            raise error from None
        finally:
            CURRENT.reset(outer)


class _Writer:
    def __init__(
        self, rule: type[Rule], setting: Setting, params: Json, tracer: Tracer, graph: Graph
    ) -> None:
        self._rule, self._setting, self._tracer, self._graph = rule, setting, tracer, graph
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

    def _pins(self) -> list[str]:
        """So that the daemon refuses a size or a value that the text was not written for."""
        setting, fixed = self._setting, self._graph.fixed
        pins = {
            "trial.observation_size": setting.observation_size,
            "trial.action_size": setting.action_size,
        }
        for name, value in self._values.items():
            if name in fixed and is_number(value):
                pins[f"self.{name}"] = value
        lines = []
        for name in sorted(self._tracer.world_params.read):
            lines.append(f'self._world_{name} = trial.params["{name}"]')
            if name in fixed:
                pins[f'trial.params["{name}"]'] = setting.params[name]
        advice = "give the Python class again to change it"
        for text, value in pins.items():
            name = text.partition(".")[2].replace('"', "'")
            lines.append(f'assert {text} == {value!r}, "{name} is fixed at {value}; {advice}"')
        return lines

    def _form_after_keeping(self) -> list[str]:
        """The end of `__init__`, where `self.form` may be that of the episode before."""
        if len(self._tracer.form_names()) == 1:
            return []
        kept = self._tracer.kept_forms
        lines = [f"self._form = np.array({kept})[self.form]"]
        if -1 in kept:
            reason = "this rule cannot go on with its public attributes kept and the others reset"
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
        return lines

    def write(self, world_params: Json) -> Lowered:
        methods = self._tracer.trace()
        has_forms = len(self._tracer.forms) > 1
        bodies = {name: self._body(methods[name], has_forms, name == "__init__") for name in _HEADS}
        opening = self._pins()
        if any(GENERATOR in text for body in bodies.values() for text, _ in body):
            opening.append(f"{GENERATOR} = trial.random")
        start = place_of(self._rule.__init__)
        bodies["__init__"][:0] = [(_BODY + text, start) for text in opening]
        bodies["__init__"] += [(_BODY + text, start) for text in self._form_after_keeping()]

        head = ["import numpy as np", "", "import hebbd", ""]
        head += [f"{name} = {text}" for text, name in self._constants.items()]
        head += [""] * (2 if self._constants else 1) + self._head(world_params)
        lines: list[Line] = [(text, None) for text in head]
        for name, argument in _HEADS.items():
            place = place_of(getattr(self._rule, name))
            if bodies[name]:
                lines += [("", None), (f"    def {name}(self, {argument}):", place)]
                lines += [(text, at or place) for text, at in bodies[name]]
        fixed = self._graph.fixed | (
            set() if self._graph.strategy.allows_autopilot else {"train_ticks"}
        )
        source = "".join(f"{text}\n" for text, _ in lines)
        places = [place for _, place in lines]
        return Lowered(source, places, frozenset(fixed), self._tracer.late_names())
