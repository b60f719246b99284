"""Runs the rule's three methods on every form that its state can have."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial, reduce
from typing import Any

from ..rules.base import Rule, Transition, is_number
from ..rules.interface import Interface
from ..values import Json
from ..worlds import WORLDS
from . import operations as op
from .control import choice, join
from .generator import Generator, Seed
from .graph import Block, Branch, CannotLower, Location, Node, Role, TooManyForms, constant, graph
from .mirror import Mirror
from .state import (
    Container,
    FlatState,
    Slot,
    Slots,
    after_keeping,
    differing_attributes,
    is_private,
    leaves_of,
)
from .values import Array, Scalar, is_python, lift, wrap

FORMS_MAX = 16
_RESERVED = {"act", "learn", "trial", "world_params", "_random", "form", "_form"}

# The outputs of a path through a method: each slot that it changed, and these three.
ACTION, FORM, EFFECTS = "action", "form", "effects"
Outputs = dict[Slot | str, Node]


class ParameterAssigned(CannotLower):
    """A method assigned to a parameter, which is therefore state from the start."""


@dataclass
class Method:
    body: Block
    outputs: Outputs


@dataclass
class _Run:
    """A method, on one form."""

    body: Block = field(default_factory=Block)
    ends: dict[Block, Outputs] = field(default_factory=dict)  # by the last block of each path
    next_forms: list[int] = field(default_factory=list)
    effects: Node | None = None


def location_of(function: Any) -> Location | None:
    code = getattr(function, "__code__", None)
    return (code.co_filename, code.co_firstlineno) if code else None


def _parameter(text: str, name: str, value: Any) -> Any:
    if not is_number(value) or name in graph().strategy.constants:
        graph().fixed.add(name)
        return value
    known = constant(value)
    node = graph().name(text, (), known.kind)
    node.value, node.params = known.value, frozenset({name})
    return Scalar(node, True)


class _Params(Mapping[str, Any]):
    """`trial.params`."""

    def __init__(self, interface: Interface, own: Json) -> None:
        self._interface, self._own = interface, own
        self._all = interface.twin_params | interface.params | own
        self.read: set[str] = set()  # of the world's

    def __getitem__(self, name: str) -> Any:
        if name in self._own:
            return self._own[name]
        if name not in self._interface.params:
            graph().fixed.add(name)
            return self._all[name]
        if is_number(self._all[name]):
            self.read.add(name)
        return _parameter(f"self._world_{name}", name, self._all[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._all)

    def __len__(self) -> int:
        return len(self._all)


def _no_twin() -> Any:
    raise CannotLower(
        "a compiled rule has no twin to take weights from; draw them from trial.random"
    )


class Tracer:
    def __init__(self, rule: type[Rule], interface: Interface, params: Json) -> None:
        self._rule, self._interface = rule, interface
        self._marks: dict[Node, Any] = {}
        mirror = Mirror(rule, self._mark_attribute)
        self._params = {
            name: _parameter(f"self.{name}", name, mirror(value)) for name, value in params.items()
        }
        self._class = mirror.new_class(rule.__name__, (mirror(rule),), self._params)
        self.world_params = _Params(interface, self._params)
        self.slots = Slots(_RESERVED | set(params))
        self.forms: list[Container] = []
        self.starts: list[int] = []  # the forms that __init__ can leave
        self._first_slots: list[Slot] = []
        self.location = location_of(rule.__init__)  # of the method under way
        self.given: dict[Node, Slot] = {}

    def _mark_attribute(self, instance: Any, name: str) -> None:
        """Called before __init__ reads an attribute, which a caller's `network` may replace.

        What __init__ computes from that attribute must then use the caller's value. So the value
        gets a node of its own, a *mark*, which is never folded into a constant.
        """
        if (
            graph().block is not graph().start
            or name.startswith("_")
            or id(instance) in graph().shared
        ):
            return
        attributes = object.__getattribute__(instance, "__dict__")
        value = attributes.get(name)
        if isinstance(value, Scalar | float):
            node = lift(value)
            if node.kind == "f" and not node.params and node not in self._marks:
                attributes[name] = Scalar(self._mark(node, name, None), is_python(value))
        items = list(value.values()) if isinstance(value, dict) else value
        for array in items if isinstance(items, list | tuple) else [items]:
            buffer = array.buffer if isinstance(array, Array) else None
            if not buffer or buffer.is_shared or not buffer.node or buffer.node.kind != "f":
                continue
            if self._marks.get(buffer.node) is not buffer:
                buffer.node = self._mark(buffer.node, (name, len(self._marks)), buffer)

    def _mark(self, node: Node, key: Any, buffer: Any) -> Node:
        number = graph().number(("mark", key, node.number))
        mark = Node(
            Role.PURE, "{0}", (node,), node.shape, node.kind, number, node.value, node.params
        )
        self._marks[mark] = buffer
        return graph().record(mark)

    def _number(self, form: Container) -> int:
        if form not in self.forms:
            if len(self.forms) == FORMS_MAX:
                changing = differing_attributes(self.forms[-1], form)[0]
                raise TooManyForms(
                    f"self.{changing} keeps changing its length or shape; "
                    "use a deque with a maxlen, or write to the rows of an array of fixed size"
                )
            self.forms.append(form)
        return self.forms.index(form)

    def _run(self, call: Callable[[], tuple[Any, Node | None]]) -> _Run:
        current = graph()
        run = _Run(current.begin_method())

        def path() -> None:
            rule, action = call()
            assigned = self._params.keys() & vars(rule).keys()
            if self.forms and assigned - dict(self.forms[0].children).keys():
                current.strategy.assigned |= assigned
                raise ParameterAssigned("a parameter is assigned")
            state = FlatState(rule)
            outputs: Outputs = {**self.slots.store(state)}  # type: ignore[dict-item]
            run.next_forms.append(self._number(state.form))
            outputs[FORM] = constant(run.next_forms[-1])
            run.ends[current.block] = outputs | ({ACTION: action} if action else {})
            for key, (node, _) in state.leaves.items():
                slot = self.slots.all[key]
                is_own = self._marks.get(node, ...) is state.buffers.get(key)
                if is_own and not is_private(slot.path) and current.block is run.body:
                    self.given.setdefault(node, slot)

        join(path)
        run.effects = current.token
        return run

    def _begin(self) -> tuple[Any, None]:
        trial = self._interface.trial(0, {})
        vars(trial).update(
            seed=Seed(), random=Generator(), params=self.world_params, twin_weights=_no_twin
        )
        rule: Any = object.__new__(self._class)
        for name in graph().strategy.assigned:
            setattr(rule, name, self._params[name])
        graph().start = next(block for block in graph().block.outwards() if not block.parent)
        rule.__init__(trial)
        graph().start = None
        return rule, None

    def _input(self, text: str, shape: tuple[int, ...], kind: str) -> Any:
        return wrap(graph().name(text, shape, kind), is_python=True)

    def _act(self, form: int) -> tuple[Any, Node]:
        interface, rule = self._interface, self.slots.build(self.forms[form], {})
        action = rule.act(self._input("observation", (interface.observation_size,), "f"))
        if action is None:
            raise CannotLower("`act` returns nothing on this path")
        node, size = lift(action), 1 if interface.is_discrete else interface.action_size
        if math.prod(node.shape) != size:
            raise CannotLower(f"`act` must return {size} number(s), and not the shape {node.shape}")
        shape = () if size == 1 else (size,)
        return rule, op.cast(op.reshape(node, shape), "i" if interface.is_discrete else "f")

    def _learn(self, form: int, training: set[bool]) -> tuple[Any, None]:
        interface, rule = self._interface, self.slots.build(self.forms[form], {})
        seen = (interface.observation_size,), "f"
        members = WORLDS[interface.world].signals | {"observation": seen, "next_observation": seen}
        members |= {"reward": ((), "f"), "terminated": ((), "b"), "training": ((), "b")}
        members["action"] = ((), "i") if interface.is_discrete else ((interface.action_size,), "f")
        members["tick"] = (), "i"
        step = Transition(**{name: self._input(f"step.{name}", *members[name]) for name in members})
        if interface.is_discrete:
            step.action.node.bounds = range(interface.action_size)
        if interface.has_autopilot and not graph().strategy.allows_autopilot:
            is_driving = op.elementwise("equal", lift(step.training), constant(0))
            graph().require(is_driving, "this rule cannot learn before it has acted")
        if len(training) == 1:
            [step.training] = training
        rule._after_move(step)
        return rule, None

    def trace(self) -> dict[str, Method]:
        start = self._run(self._begin)
        self.starts, self._first_slots = start.next_forms, list(self.slots.all.values())
        first = list(self.starts)
        while True:
            self.slots.has_changed = False
            acts, learns = self._trace_ticks(first)
            if self.slots.has_changed:
                continue
            kept = [form for form in self._mix_forms() if form not in acts]
            if not kept:
                break
            first += kept
        for form, run in learns.items():
            for outputs in run.ends.values():
                if outputs[FORM].value == form:
                    del outputs[FORM]
        return {
            "__init__": Method(start.body, self._outputs(start, is_start=True)),
            "act": self._by_form(acts),
            "learn": self._by_form(learns),
        }

    def _trace_ticks(self, first: list[int]) -> tuple[dict[int, _Run], dict[int, _Run]]:
        """A tick is `act` and then `learn`, or only `learn` while the autopilot drives."""
        acts: dict[int, _Run] = {}
        learns: dict[int, _Run] = {}
        phases: dict[int, set[bool]] = {}  # what step.training can be, for each form
        waiting = list(first)
        while waiting and not self.slots.has_changed:
            form = waiting.pop(0)
            if form in acts:
                continue
            self.location = location_of(self._rule.act)
            acts[form] = self._run(lambda: self._act(form))  # noqa: B023
            wanted = {after: {False} for after in acts[form].next_forms}
            if self._interface.has_autopilot and graph().strategy.allows_autopilot:
                wanted.setdefault(form, set()).add(True)
            self.location = location_of(self._rule.learn)
            for after, training in wanted.items():
                if not training <= phases.setdefault(after, set()):
                    phases[after] |= training
                    learns[after] = self._run(lambda: self._learn(after, phases[after]))  # noqa: B023
                    waiting += learns[after].next_forms
        return acts, learns

    def late_names(self) -> frozenset[str]:
        """The attributes that __init__ gives no number, and that a later method sets."""
        slots = [slot for slot in self.slots.all.values() if slot not in self._first_slots]
        return frozenset(slot.name.removeprefix("self.") for slot in slots)

    def unset_forms(self) -> dict[str, list[int]]:
        """Each attribute of the network that some forms lack, with those forms."""
        leaves = [leaves_of(form) for form in self.forms]
        lacking = {
            slot.name.removeprefix("self."): [i for i, has in enumerate(leaves) if leaf not in has]
            for leaf, slot in self.slots.all.items()
            if slot.is_stored and not is_private(slot.path)
        }
        return {name: forms for name, forms in lacking.items() if forms}

    def _kept(self, form: Container) -> Container:
        return after_keeping(form, self.forms[self.starts[0]])

    def _mix_forms(self) -> list[int]:
        """Adds the forms that an episode can begin with under `keep_weights`."""
        if not graph().strategy.mixes_forms or len(set(self.starts)) > 1:
            return []
        kept = [self._kept(form) for form in self.forms]
        graph().has_mixed_forms |= any(form not in self.forms for form in kept)
        return [self._number(form) for form in kept]

    @cached_property
    def kept_forms(self) -> list[int]:
        """For each form, the form after `keep_weights`, or -1 if that was not lowered."""
        kept = [self._kept(form) for form in self.forms]
        numbers = [self.forms.index(form) if form in self.forms else -1 for form in kept]
        every = list(range(len(kept)))
        if len(set(self.starts)) == 1 or len(set(numbers)) == 1 or numbers == every:
            return numbers
        return [i if i in self.starts else -1 for i in every]  # the private part is not known

    def form_names(self) -> list[str]:
        """The attributes that hold the form. The lowered methods branch on the first.

        `keep_weights` keeps `form` and resets `_form`. Both are needed if some of the attributes
        that change their form are public, and some private.
        """
        if set(self.kept_forms) == {self.starts[0]}:
            return ["self._form"]
        if self.kept_forms == list(range(len(self.forms))):
            return ["self.form"]
        return ["self._form", "self.form"]

    def _unchanged(self, key: Slot | str, is_start: bool) -> Node:
        if isinstance(key, str):
            return self._form_load
        if is_start:
            return op.broadcast_to(op.cast(constant(0), key.kind), key.shape)
        return self.slots.load(key)

    @cached_property
    def _form_load(self) -> Node:
        return graph().name(self.form_names()[0], (), "i", Role.LOAD)

    def _merged(self, branch: Branch, sides: list[Outputs], is_start: bool) -> Outputs:
        merged = {}
        for key in sides[0] | sides[1]:
            yes, no = (side.get(key) or self._unchanged(key, is_start) for side in sides)
            is_same = yes is no or (yes.is_constant and yes.number == no.number)
            merged[key] = yes if is_same else choice(branch, yes, no)
        return merged

    def _outputs(self, run: _Run, is_start: bool = False) -> Outputs:
        def of(block: Block) -> Outputs:
            if block not in run.ends:
                branch = block.items[-1]
                assert isinstance(branch, Branch)
                sides = [of(arm) for arm in branch.arms]
                with graph().inside(block):
                    return self._merged(branch, sides, is_start)
            with graph().inside(block):
                return {
                    key: node
                    if isinstance(key, str) or key.kind == node.kind
                    else op.cast(node, key.kind)
                    for key, node in run.ends[block].items()
                    if isinstance(key, str) or key.is_stored
                }

        assert run.effects
        outputs = of(run.body) | {EFFECTS: run.effects}
        for slot in self.slots.all.values() if is_start else ():
            if slot.is_stored and slot not in outputs:
                outputs[slot] = self._unchanged(slot, True)
        return outputs

    def _by_form(self, runs: dict[int, _Run]) -> Method:
        """Forms that gave the same program share it."""
        groups: dict[frozenset[Any], tuple[list[int], Method]] = {}
        for form, run in runs.items():
            outputs = self._outputs(run)
            numbers = frozenset((key, node.number) for key, node in outputs.items())
            groups.setdefault(numbers, ([], Method(run.body, outputs)))[0].append(form)
        for forms, method in groups.values():
            if [method.outputs.get(FORM, self._form_load).value] == forms:
                del method.outputs[FORM]
        *others, (_, method) = groups.values()
        for forms, own in reversed(others):
            body = graph().begin_method()
            tests = [op.elementwise("equal", self._form_load, constant(form)) for form in forms]
            condition = reduce(partial(op.elementwise, "logical_or"), tests)
            branch = Branch(condition, (own.body, method.body), None)
            body.items.append(branch)
            method = Method(body, self._merged(branch, [own.outputs, method.outputs], False))
        return method
