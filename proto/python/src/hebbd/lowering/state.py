"""The rule's attributes, between one call and the next.

The numbers and arrays in them become the attributes of the lowered class, here called slots. All
the rest is the state's form: which attributes exist, which are None or text, how long each list is,
and which arrays share memory. A method is lowered once for each form that it can meet, and a number
in the lowered class says which form the state has now.
"""

from __future__ import annotations

import copy
import math
import re
from collections import defaultdict, deque
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from types import CellType, FunctionType, MethodType, SimpleNamespace
from typing import Any

import numpy as np

from . import operations as op
from .calls import fixed
from .generator import Generator
from .graph import CannotLower, Node, Role, Shape, graph, widest
from .heap import Locals, UserClass, contents, held, refill, tuple_like
from .substitutes import Library
from .values import NUMBERS, Aliased, Array, Buffer, Scalar, is_python, lift, wrap
from .views import UNFIXED_LENGTH, Index, Pick, ViewStep

Path = tuple[Any, ...]

_NAME_MAX = 56


@dataclass(frozen=True)
class Leaf:
    """Identifies a slot."""

    path: Path
    shape: Shape
    kind: str  # "" for a single number, whose kind may widen


@dataclass(frozen=True)
class View:
    path: Path
    whole: Leaf
    key: Hashable  # says which elements
    is_in_ring: bool
    steps: tuple[ViewStep, ...] = field(compare=False)
    shape: Shape = field(compare=False)


@dataclass(frozen=True)
class Alias:
    """A second reference to the object at that path."""

    path: Path


@dataclass(frozen=True)
class Opaque:
    """Something that holds no state, and is kept as it is."""

    key: Hashable
    thing: Any = field(compare=False)


@dataclass(frozen=True)
class Container:
    path: Path
    key: Any  # says what kind it is
    children: tuple[tuple[Any, Form], ...]
    example: Any = field(compare=False)


Form = Leaf | View | Alias | Opaque | Container


def is_private(path: Path) -> bool:
    return any(isinstance(part, str) and part.startswith("_") for part in path)


def differing_attributes(one: Container, other: Container) -> list[str]:
    ours, theirs = dict(one.children), dict(other.children)
    return [name for name in ours | theirs if ours.get(name) != theirs.get(name)]


def leaves_of(form: Form) -> set[Leaf]:
    if isinstance(form, Leaf):
        return {form}
    if isinstance(form, View):
        return {form.whole}
    if isinstance(form, Container):
        return {leaf for _, child in form.children for leaf in leaves_of(child)}
    return set()


def after_keeping(old: Container, start: Container) -> Container:
    """The form that `keep_weights` leaves: the public parts of `old`, and the rest of `start`."""
    fresh = dict(start.children)
    children = {key: child for key, child in fresh.items() if is_private((key,))}
    for key, child in old.children:
        if is_private((key,)):
            continue
        first = fresh.get(key)
        if isinstance(child, Container) and isinstance(first, Container) and child.key == first.key:
            child = after_keeping(child, first)
        children[key] = child
    for known in start, old:
        if children == dict(known.children):
            return known
    order = [key for key in dict(old.children) | fresh if key in children]
    return replace(old, children=tuple((key, children[key]) for key in order))


def _describe(path: Path) -> str:
    return "self" + "".join(f".{part}" if isinstance(part, str) else f"[{part}]" for part in path)


def _step_key(step: ViewStep, path: Path) -> Hashable:
    if isinstance(step, Pick):
        return step.numbers.shape, step.numbers.tobytes()
    if isinstance(step, Index) and all(x.is_constant for x in step.key if isinstance(x, Node)):
        return repr(op.plain_key(step.key))
    raise CannotLower(f"{_describe(path)} keeps a view at a computed index; use .copy()")


def _opaque(thing: Any) -> Opaque | None:
    if isinstance(thing, Generator):
        return Opaque("generator", thing)
    if isinstance(thing, slice | range | str | None) or (type(thing) is tuple and not thing):
        return Opaque(repr(fixed(thing)), fixed(thing))
    if isinstance(thing, Library):
        return Opaque(("library", thing.real), thing)
    if id(thing) in graph().shared or (isinstance(thing, Array) and thing.buffer.is_shared):
        return Opaque(id(thing), thing)
    if isinstance(thing, (Array, Scalar, Iterator, *NUMBERS)):
        return None
    if contents(thing) is None and not held(thing):
        return Opaque(thing.__code__ if isinstance(thing, FunctionType) else id(thing), thing)
    return None


class FlatState:
    """Splits a rule's object into its form and its numbers."""

    def __init__(self, rule: Any) -> None:
        self.leaves: dict[Leaf, tuple[Node, bool]] = {}  # with whether each is Python's number
        self.buffers: dict[Leaf, Buffer] = {}
        # A first pass finds which arrays share each buffer.
        self._arrays: dict[Buffer, list[tuple[Path, Array]]] = defaultdict(list)
        self._paths: dict[int, Path] = {}
        self._is_first_pass = True
        self._container(rule, ())
        if any(buffer.possible_aliases & self._arrays.keys() for buffer in self._arrays):
            raise Aliased
        self._is_first_pass = False
        self.form = self._container(rule, ())

    def _leaf(self, path: Path, node: Node, python: bool = False) -> Leaf:
        can_widen = not node.shape and (node.kind != "b" or graph().strategy.widens_bools)
        leaf = Leaf(path, node.shape, "" if can_widen else node.kind)
        self.leaves[leaf] = node, python
        return leaf

    def _array(self, array: Array, path: Path) -> Form:
        if array.mask:
            raise CannotLower(f"{_describe(path)} cannot be kept: {UNFIXED_LENGTH}")
        users, is_in_ring = self._arrays[array.buffer], array.buffer.is_in_ring
        if self._is_first_pass:
            users.append((path, array))
            return Alias(path)
        if len(users) == 1 and array.steps:
            return View(path, self._leaf(path, array.read()), (), is_in_ring, (), array.full_shape)
        home = next((at for at, user in users if not user.steps), (*users[0][0], "base"))
        whole = self._leaf(home, Array(array.buffer, shape=()).read())
        self.buffers[whole] = array.buffer
        key = tuple(_step_key(step, path) for step in array.steps)
        return View(path, whole, key, is_in_ring, array.steps, array.full_shape)

    def _container(self, thing: Any, path: Path) -> Container:
        if not path:
            self._paths = {id(thing): path}
        pairs = [*enumerate(held(thing)), *(contents(thing) or {}).items()]
        if isinstance(type(thing), UserClass):
            # An array is named after the attribute that holds it directly, if one does.
            pairs.sort(key=lambda pair: (not isinstance(pair[1], Array), pair[0]))
        if any(isinstance(key, Scalar) for key, _ in pairs):
            raise CannotLower(f"the keys of {_describe(path)} depend on the data; use an array")
        children = tuple((key, self._read(item, (*path, key))) for key, item in pairs)
        code = thing.__code__ if isinstance(thing, FunctionType) else None
        function = thing.__func__ if isinstance(thing, MethodType) else None
        return Container(path, (type(thing), code, function), children, thing)

    def _read(self, thing: Any, path: Path) -> Form:
        if isinstance(thing, (Scalar, *NUMBERS)):
            return self._leaf(path, lift(thing), is_python(thing))
        if isinstance(thing, np.ndarray):
            raise CannotLower(f"{_describe(path)} is an array of a kind that cannot be compiled")
        if opaque := _opaque(thing):
            return opaque
        if isinstance(thing, Iterator):
            raise CannotLower(
                f"{_describe(path)} is an iterator, which a compiled rule cannot keep"
            )
        if id(thing) in self._paths and not isinstance(thing, tuple):
            return Alias(self._paths[id(thing)])
        self._paths[id(thing)] = path
        return (
            self._array(thing, path) if isinstance(thing, Array) else self._container(thing, path)
        )


@dataclass(eq=False)
class Slot:
    path: Path
    shape: Shape
    kind: str
    is_python: bool
    origin: Node | None  # its only value, or None once it has been seen to change
    may_be_bool: bool
    name: str = ""

    @property
    def is_stored(self) -> bool:
        return self.origin is None or not self.origin.is_constant


class Slots:
    def __init__(self, taken: set[str]) -> None:
        self.all: dict[Leaf, Slot] = {}
        self.has_changed = False  # so that methods which are already lowered are out of date
        self._taken = taken
        self._loads: dict[tuple[int, bool], Node] = {}

    def load(self, slot: Slot) -> Node:
        if slot.origin and slot.origin.is_constant:
            return slot.origin
        node = graph().name(slot.name, slot.shape, slot.kind, Role.LOAD)
        if slot.origin:
            node.value, node.params = slot.origin.value, slot.origin.params
        node = self._loads.setdefault((node.number, node.value is None), node)
        node.is_widened = slot.may_be_bool and slot.kind != "b"
        return node

    def _give_names(self) -> None:
        """If an attribute has several slots, the largest gets its name, and the others a suffix."""
        names = set(self._taken)
        for slot in sorted(self.all.values(), key=lambda slot: -math.prod(slot.shape)):
            words = "_".join(str(part).strip("_") for part in slot.path)
            name = "_" * is_private(slot.path) + re.sub(r"\W", "_", words, flags=re.A)[:_NAME_MAX]
            if name in self._taken and name[0] != "_":
                name = f"current_{name}"
            tries = (name if i == 1 else f"{name}_{i}" for i in range(1, len(names) + 2))
            name = next(one for one in tries if one not in names)
            names.add(name)
            self.has_changed |= slot.name not in ("", f"self.{name}")
            slot.name = f"self.{name}"

    def store(self, state: FlatState) -> dict[Slot, Node]:
        """Widens the slots to hold what was read, and returns those that it changes."""
        count = len(self.all)
        for leaf, (node, python) in state.leaves.items():
            is_state = node.value is None or leaf.kind == "f"
            is_real = node.kind == "f" and not node.params and not is_private(leaf.path)
            if not is_state and is_real and graph().strategy.keeps_reals:
                is_state = graph().has_kept_reals = True
            origin = None if is_state else node
            slot = Slot(leaf.path, node.shape, node.kind, python, origin, node.may_be_bool)
            self.all.setdefault(leaf, slot)
        if len(self.all) > count:
            self._give_names()
        stores = {}
        for leaf, (node, python) in state.leaves.items():
            slot = self.all[leaf]
            if node.role is Role.LOAD and node.template == slot.name:
                continue
            before = slot.kind, slot.is_python, slot.origin, slot.may_be_bool
            slot.may_be_bool |= node.may_be_bool
            slot.kind, slot.is_python = widest(slot.kind, node.kind), slot.is_python and python
            if slot.origin and slot.origin.number != node.number:
                slot.origin = None
            self.has_changed |= before != (slot.kind, slot.is_python, slot.origin, slot.may_be_bool)
            stores[slot] = node
        return stores

    def build(self, form: Form, made: dict[Any, Any]) -> Any:
        """An object of that form, with the slots' values in it."""
        if isinstance(form, Opaque):
            return form.thing
        if isinstance(form, Alias):
            return made[form.path]
        if isinstance(form, Leaf):
            slot = self.all[form]
            return made.setdefault(form, wrap(self.load(slot), is_python=slot.is_python))
        if isinstance(form, View):
            made[form.path] = Array(self.build(form.whole, made).buffer, form.steps, form.shape)
            made[form.path].buffer.is_in_ring = form.is_in_ring
        elif isinstance(form.example, tuple | MethodType | partial | FunctionType):
            parts = {key: self.build(child, made) for key, child in form.children}
            made[form.path] = _rebuild(form.example, parts)
        else:
            made[form.path] = _empty_like(form.example)  # first, since a part may refer back to it
            refill(made[form.path], {key: self.build(child, made) for key, child in form.children})
        return made[form.path]


def _empty_like(example: Any) -> Any:
    if isinstance(example, CellType):
        return CellType()
    if isinstance(example, list | dict | deque | set | SimpleNamespace):
        return copy.copy(example)
    return object.__new__(type(example))


def _rebuild(example: Any, parts: dict[Any, Any]) -> Any:
    """Something like the example, which holds those parts in the order of `held`."""
    items = [item for key, item in parts.items() if isinstance(key, int)]
    if isinstance(example, tuple):
        return tuple_like(example, items)
    if isinstance(example, MethodType):
        return MethodType(example.__func__, items[0])
    if isinstance(example, partial):
        count = 1 + len(example.args)
        options = dict(zip(example.keywords, items[count:], strict=True))
        return partial(items[0], *items[1:count], **options)
    scope = example.__globals__
    if isinstance(scope, Locals):
        variables = {key: item for key, item in parts.items() if isinstance(key, str)}
        scope = Locals(variables, __builtins__=scope["__builtins__"])
    count = len(example.__closure__ or ())
    return FunctionType(example.__code__, scope, None, tuple(items[count:]), tuple(items[:count]))
