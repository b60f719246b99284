"""Saving, restoring and merging all that a piece of the user's code can change."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from types import CellType, CodeType, FunctionType, MethodType, SimpleNamespace
from typing import Any

import numpy as np

from . import operations as op
from .graph import Block, Node, constant, graph, widest
from .values import NUMBERS, Array, Buffer, Scalar, is_python, wrap

Contents = dict[Any, Any]

MISSING: Any = object()
_PLAIN = frozenset({bool, int, float, str, type(None), np.float64, np.int64, Scalar, slice, range})


class Locals(dict[str, Any]):
    """The variables of one call of a function of the user's."""


class UserClass(type):
    """The type of our copy of each of the user's classes."""


class Unmergeable(Exception):
    """Two paths left values that cannot be merged, such as arrays of different shapes."""


def names_in(code: CodeType) -> set[str]:
    inner = (names_in(item) for item in code.co_consts if isinstance(item, CodeType))
    return set(code.co_names).union(*inner)


def _is_instance(thing: Any) -> bool:
    return isinstance(type(thing), UserClass) or isinstance(thing, SimpleNamespace)


def _cell_contents(cell: CellType) -> Contents:
    try:
        return {"value": cell.cell_contents}
    except ValueError:
        return {}


def contents(thing: Any) -> Contents | None:
    """What can change in it, by key; None if nothing can."""
    if isinstance(thing, Buffer):
        return {"node": thing.node}
    if isinstance(thing, dict):
        return {key: item for key, item in thing.items() if key != "__builtins__"}
    if isinstance(thing, list | deque):
        return dict(enumerate(thing))
    if isinstance(thing, set):
        return dict.fromkeys(thing)
    if isinstance(thing, CellType):
        return _cell_contents(thing)
    if isinstance(thing, FunctionType) and isinstance(thing.__globals__, Locals):
        scope = thing.__globals__
        return {name: scope[name] for name in sorted(names_in(thing.__code__)) if name in scope}
    return dict(object.__getattribute__(thing, "__dict__")) if _is_instance(thing) else None


def refill(thing: Any, items: Contents) -> None:
    if isinstance(thing, Buffer):
        thing.node = items["node"]
    elif isinstance(thing, list | deque):
        thing.clear()
        thing.extend(items.values())
    elif isinstance(thing, CellType):
        if items:
            thing.cell_contents = items["value"]
    elif isinstance(thing, FunctionType):
        thing.__globals__.update(items)
    else:
        target = object.__getattribute__(thing, "__dict__") if _is_instance(thing) else thing
        if isinstance(thing, Locals):
            items = items | {"__builtins__": thing["__builtins__"]}
        target.clear()
        target.update(items)


def held(thing: Any) -> Iterable[Any]:
    """The objects that it refers to, and can never stop referring to."""
    if isinstance(thing, Array):
        return (thing.buffer,)
    if isinstance(thing, tuple):
        return thing
    if isinstance(thing, MethodType):
        return (thing.__self__,)
    if isinstance(thing, FunctionType):
        return (*(thing.__closure__ or ()), *(thing.__defaults__ or ()))
    if isinstance(thing, partial):
        return (thing.func, *thing.args, *thing.keywords.values())
    return ()


def tuple_like(original: tuple[Any, ...], items: Iterable[Any]) -> tuple[Any, ...]:
    """A tuple of the same type, which may be a named one."""
    return getattr(original, "_make", tuple)(items)


class Snapshot:
    def __init__(self, roots: Iterable[Any], shared: dict[int, Any]) -> None:
        self.objects: dict[int, tuple[Any, Contents]] = {}
        self.has_iterator = False  # whose position cannot be restored
        self.token = graph().token
        seen: set[int] = set()
        waiting = list(roots)
        while waiting:
            thing = waiting.pop()
            if type(thing) in _PLAIN or id(thing) in seen or id(thing) in shared:
                continue
            seen.add(id(thing))
            if type(thing) is Array:
                self.objects[id(thing.buffer)] = thing.buffer, {"node": thing.buffer.node}
                continue
            waiting += held(thing)
            if (items := contents(thing)) is not None:
                self.objects[id(thing)] = thing, items
                waiting += items.values() if type(thing) is not Buffer else ()
            elif isinstance(thing, Iterator):
                self.has_iterator = True

    def things(self) -> list[Any]:
        return [thing for thing, _ in self.objects.values()]

    def items(self, thing: Any) -> Contents:
        found = self.objects.get(id(thing))
        return found[1] if found else contents(thing) or {}

    def restore(self) -> None:
        for thing, items in self.objects.values():
            refill(thing, items)
        graph().token = self.token


class Merger:
    """Makes one state of two that came from `before`. `combine` does so for two nodes."""

    def __init__(
        self,
        before: Snapshot,
        sides: tuple[Snapshot, Snapshot],
        blocks: tuple[Block, Block],
        combine: Callable[[Node, Node], Node],
    ) -> None:
        self._before, self._sides, self._blocks, self._combine = before, sides, blocks, combine
        self._merged: dict[tuple[int, int], Any] = {}
        self._partners: tuple[dict[int, Any], dict[int, Any]] = {}, {}
        self._new_contents: list[tuple[Any, Contents]] = []

    def merge(self, left: Any, right: Any) -> Any:
        """Merges the heap in place. Also merges the two values, and returns the result."""
        result = self._values(left, right)
        for thing in self._before.things():
            if not isinstance(thing, FunctionType):  # its variables are those of a Locals
                self._fill(thing, thing)
        token = self._nodes(self._sides[0].token, self._sides[1].token)
        for thing, items in self._new_contents:
            refill(thing, items)
        graph().token = token
        return result

    def _nodes(self, left: Node, right: Node) -> Node:
        if left is right or (left.is_constant and left.number == right.number):
            return left
        if left.shape != right.shape:
            raise Unmergeable
        if left.kind == right.kind:
            return self._combine(left, right)
        if left.shape:  # an array's type decides what a later write to it does
            raise Unmergeable
        if "b" in (left.kind, right.kind) and not graph().strategy.widens_bools:
            raise Unmergeable
        kind, nodes = widest(left.kind, right.kind), []
        for node, block in zip((left, right), self._blocks, strict=True):
            with graph().inside(block):
                nodes.append(op.cast(node, kind))
            nodes[-1].is_widened |= node.may_be_bool
        return self._combine(*nodes)

    def _fill(self, left: Any, right: Any) -> None:
        ours, theirs = self._sides[0].items(left), self._sides[1].items(right)
        if isinstance(left, Buffer):
            nodes = ours["node"], theirs["node"]
            self._new_contents.append((left, {"node": self._nodes(*nodes) if all(nodes) else None}))
        elif isinstance(left, Locals):
            self._new_contents.append((left, self._variables(ours, theirs)))
        elif ours.keys() != theirs.keys():
            raise Unmergeable
        else:
            items = {key: self._values(item, theirs[key]) for key, item in ours.items()}
            self._new_contents.append((left, items))

    def _variables(self, ours: Contents, theirs: Contents) -> Contents:
        """Drops a variable that cannot be merged. If it is used later, `lower` tries again."""
        merged = {}
        for name in ours | theirs:
            try:
                merged[name] = self._values(ours.get(name, MISSING), theirs.get(name, MISSING))
            except Unmergeable:
                if name in graph().strategy.needed_locals:
                    raise
        return merged

    def _read(self, value: Any, side: int) -> Node | None:
        if isinstance(value, Scalar):
            return value.node
        if not isinstance(value, Array):
            return constant(value)
        whole = self._sides[side].items(value.buffer)["node"]
        with graph().inside(self._blocks[side]):
            return whole and value.read_from(whole)

    def _values(self, left: Any, right: Any) -> Any:
        if left is right:
            if id(left) in self._sides[0].objects and id(left) not in self._before.objects:
                raise Unmergeable
            return left
        key = id(left), id(right)
        if key not in self._merged:
            self._merged[key] = self._different(left, right)
        return self._merged[key]

    def _different(self, left: Any, right: Any) -> Any:
        if isinstance(left, (Scalar, *NUMBERS)) and isinstance(right, (Scalar, *NUMBERS)):
            nodes = self._read(left, 0), self._read(right, 1)
            assert nodes[0] and nodes[1]
            both_python = is_python(left) and is_python(right)
            return wrap(self._nodes(nodes[0], nodes[1]), is_python=both_python)
        if type(left) is not type(right):
            raise Unmergeable
        if isinstance(left, Array):
            return self._arrays(left, right)
        if isinstance(left, tuple) and len(left) == len(right):
            return tuple_like(left, map(self._values, left, right))
        if isinstance(left, str | slice | range) and repr(left) == repr(right):
            return left
        if isinstance(left, FunctionType) or contents(left) is None:
            raise Unmergeable
        self._pair(left, right)
        self._merged[id(left), id(right)] = left
        self._fill(left, right)
        return left

    def _pair(self, left: Any, right: Any) -> None:
        """Two objects can become one if each is new, and stands for nothing else."""
        for partners, one, other in zip(self._partners, (left, right), (right, left), strict=True):
            if id(one) in self._before.objects or partners.setdefault(id(one), other) is not other:
                raise Unmergeable

    def _arrays(self, left: Array, right: Array) -> Array:
        if left.mask or right.mask or left.full_shape != right.full_shape:
            raise Unmergeable
        if graph().strategy.exact_aliases:
            self._pair(left.buffer, right.buffer)
            if left.steps or right.steps:
                raise Unmergeable
        ours, theirs = self._read(left, 0), self._read(right, 1)
        buffer = Buffer(ours and theirs and self._nodes(ours, theirs))
        buffer.is_shared = left.buffer.is_shared or right.buffer.is_shared
        buffer.is_in_ring = left.buffer.is_in_ring or right.buffer.is_in_ring
        for source in left.buffer, right.buffer:
            buffer.possible_aliases |= {source, *source.possible_aliases}
        for alias in buffer.possible_aliases:
            alias.possible_aliases.add(buffer)
        return Array(buffer, shape=left.full_shape)
