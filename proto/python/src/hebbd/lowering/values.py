"""The numbers and arrays that the user's code is given in place of real ones.

A number that is a constant is given as itself, so that Python does all it can. Every array is an
Array, even a constant one, since the code may later write a computed value into it.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from . import operations as op
from .graph import (
    KINDS,
    Block,
    Branch,
    CannotLower,
    Node,
    Shape,
    TooManyPaths,
    constant,
    graph,
    user_location,
)
from .views import UNFIXED_LENGTH, Index, Mask, Pick, ViewStep, as_flags, select

NUMBERS = (bool, int, float, np.bool_, np.integer, np.floating)
CASES_MAX = 16  # values of a computed integer that can index a list: each becomes a branch


class Aliased(CannotLower):
    """An array was merged after a branch, and it matters which of two it was."""

    def __init__(self) -> None:
        super().__init__("whether two arrays share memory here depends on the data; use .copy()")


def decide(condition: Node) -> bool:
    """Takes the true side of a condition that depends on the data. `join` returns for the other."""
    if condition.is_constant:
        return bool(condition.value)
    current = graph()
    for block in current.block.outwards():
        if condition.number in block.known:
            return block.known[condition.number]
    if current.opened is None:
        raise CannotLower("the iterations of this loop cannot share one body")
    current.branching |= condition.params
    yes, no = (Block(current.block, {condition.number: side}) for side in (True, False))
    branch = Branch(condition, (yes, no), user_location())
    current.block.items.append(branch)
    current.opened.append(branch)
    current.block = yes
    if len(current.opened) > 4 * CASES_MAX:
        raise TooManyPaths("this loop's length depends on the data; use `for` over a fixed range")
    return True


class Value:
    """What a Scalar and an Array share. `operators` gives it arithmetic and NumPy's methods."""

    mask: Mask | None = None
    full_shape: Shape = ()
    is_python = False  # it stands for one of Python's numbers, and not for one of NumPy's

    def read(self) -> Node:
        raise NotImplementedError

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"a compiled rule's arrays have no `{name}`")

    @property
    def ndim(self) -> int:
        return len(self.full_shape)

    @property
    def shape(self) -> tuple[Any, ...]:
        lengths: list[Any] = list(self.full_shape)
        if self.mask:
            lengths[self.mask.axis] = wrap(self.mask.count(), is_python=True)
        return tuple(lengths)

    @property
    def size(self) -> Any:
        return math.prod(self.shape[1:], start=self.shape[0]) if self.ndim else 1

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(KINDS[self.read().kind])

    def item(self, *place: Any) -> Any:
        if place:
            return (self.ravel() if len(place) == 1 else self)[place].item()
        if self.size != 1:
            raise ValueError("only an array of size 1 can be turned into a number")
        return wrap(op.reshape(lift(self), ()), is_python=True)

    def tolist(self) -> Any:
        if not self.ndim:
            return self.item()
        return [row.tolist() for row in self]

    def __getitem__(self, key: Any) -> Any:
        return Array(Buffer(self.read()))[key]

    def __iter__(self) -> Iterator[Any]:
        raise TypeError("a number is not iterable")

    def __bool__(self) -> bool:
        if self.mask or self.size != 1:
            raise ValueError("the truth value of an array is ambiguous; use .any() or .all()")
        return decide(op.cast(op.reshape(self.read(), ()), "b"))

    def __index__(self) -> int:
        node = lift(self)
        if node.shape or node.kind == "f":
            raise TypeError("only a whole number can be used here")
        cases = range(2) if node.kind == "b" else node.bounds
        if node.value is not None or not cases or len(cases) > CASES_MAX:
            return int(graph().value_of(node, "a size, a count or an index of a list"))
        for case in cases[:-1]:
            if decide(op.elementwise("equal", node, constant(case))):
                return case
        # A dict goes on to compare its key with this value, which must not branch again.
        graph().block.known[op.elementwise("equal", node, constant(cases[-1])).number] = True
        return cases[-1]

    def __float__(self) -> float:
        return float(graph().value_of(lift(self), "a number that is given to a library"))

    def __array__(self, *_: Any, **__: Any) -> Any:
        return np.array(graph().value_of(lift(self), "an array that is given to a library"))

    def __repr__(self) -> str:
        return format(self, "")

    def __format__(self, spec: str) -> str:
        return format(graph().value_of(lift(self), "text"), spec)


class Scalar(Value):
    def __init__(self, node: Node, is_python: bool) -> None:
        self.node, self.is_python = node, is_python

    def read(self) -> Node:
        return self.node

    def __hash__(self) -> int:
        if self.node.kind == "f" or (self.node.value is None and not self.node.bounds):
            return hash(graph().value_of(self.node, "a key of a dict or a set"))
        return hash(self.__index__())

    def __deepcopy__(self, _: Any) -> Scalar:
        return self


@dataclass(eq=False)
class Buffer:
    """The memory of an array and its views."""

    node: Node | None  # None after a write to a possible alias
    # After a branch, each of these is the same memory on one path and not on the other.
    possible_aliases: set[Buffer] = field(default_factory=set)
    is_shared: bool = False  # it belongs to a module or a class, and so to all trials
    is_in_ring: bool = False  # it was put in a deque


class Array(Value):
    def __init__(
        self,
        buffer: Buffer,
        steps: tuple[ViewStep, ...] = (),
        shape: Shape | None = None,
        mask: Mask | None = None,
    ) -> None:
        self.buffer, self.steps, self.mask = buffer, steps, mask
        if shape is None:
            assert buffer.node
            shape = buffer.node.shape
        self.full_shape = shape

    def _chain(self, whole: Node | None, steps: tuple[ViewStep, ...]) -> list[Node]:
        if whole is None:
            raise Aliased
        chain = [whole]
        for step in steps:
            chain.append(step.read(chain[-1]))
        return chain

    def read(self) -> Node:
        return self.read_from(self.buffer.node)

    def read_from(self, whole: Node | None) -> Node:
        return self._chain(whole, self.steps)[-1]

    def write(self, value: Any) -> None:
        if self.buffer.is_shared:
            raise CannotLower("this writes to an array that all trials share; copy it in __init__")
        if self.buffer.is_in_ring:
            raise CannotLower("this writes to an array that is in a deque; append a copy of it")
        chain = self._chain(self.buffer.node, self.steps[:-1])
        node, mask = parts(value)
        while len(node.shape) > self.ndim and node.shape[0] == 1:
            node = op.reshape(node, node.shape[1:])
        node = op.cast(node, chain[0].kind)
        if self.mask:
            common_mask([(self.read(), self.mask), (node, mask)])
            node = op.where(self.mask.aligned(), node, self.read())
        elif mask:
            raise CannotLower(f"{UNFIXED_LENGTH}, so it cannot fill a place of fixed size")
        if node.shape or not self.steps:
            node = op.broadcast_to(node, self.full_shape)
        for step, whole in zip(self.steps[::-1], chain[::-1], strict=False):
            node = step.write(whole, node)
        self.buffer.node = node
        for alias in self.buffer.possible_aliases:
            alias.node = None

    def _select(self, key: Any) -> tuple[Array, bool]:
        entries = [_entry(entry) for entry in (key if isinstance(key, tuple) else (key,))]
        part = select(self.full_shape, self.mask, entries)
        return Array(self.buffer, self.steps + part.steps, part.shape, part.mask), part.is_view

    def __getitem__(self, key: Any) -> Any:
        part, is_view = self._select(key)
        return part if is_view and part.ndim else part.copy()

    def __setitem__(self, key: Any, value: Any) -> None:
        is_flags = isinstance(key, Array) and key.dtype == bool and not key.mask
        if is_flags and key.full_shape == self.full_shape and not parts(value)[0].shape:
            self.write(op.where(key.read(), op.cast(lift(value), self.dtype.kind), lift(self)))
        else:
            self._select(key)[0].write(value)

    def copy(self, order: str = "C") -> Any:
        return wrap(self.read(), self.mask)

    __copy__ = copy

    def __deepcopy__(self, _: Any) -> Any:
        return self.copy()

    def __len__(self) -> int:
        return int(self.shape[0].__index__())

    def rows(self) -> Iterator[tuple[Any, Any]]:
        """For each row, whether the mask keeps it, and the row."""
        by_rows = self.mask is not None and self.mask.axis == -self.ndim
        whole = Array(self.buffer, self.steps, self.full_shape, None if by_rows else self.mask)
        for i in range(self.full_shape[0]):
            counts = wrap(self.mask.node)[i] if self.mask and by_rows else True
            yield counts, whole[i]

    def __iter__(self) -> Iterator[Any]:
        return (row for counts, row in self.rows() if counts)

    def __contains__(self, item: Any) -> bool:
        return bool(np.any(self == item))

    def rearranged(self, function: Callable[[Any], Any]) -> Any:
        """NumPy runs on the elements' indices, and shows where each goes and if it made a view."""
        lift(self)
        assert self.buffer.node
        layout = op.element_numbers(self.buffer.node.shape)
        for step in self.steps:
            if isinstance(step, Index):
                layout = layout[op.plain_key(step.key)]
            elif isinstance(step, Pick):
                layout = step.numbers  # which is NumPy's own view, with its strides
        numbers = function(op.element_numbers(self.full_shape))
        if isinstance(numbers, list | tuple):
            return [self.rearranged(lambda x, i=i: function(x)[i]) for i in range(len(numbers))]  # type: ignore[misc]
        part = Array(self.buffer, (*self.steps, Pick(np.asarray(numbers))), np.shape(numbers))
        return part if part.ndim and np.may_share_memory(function(layout), layout) else part.copy()


def _entry(entry: Any) -> Any:
    if entry is None or entry is Ellipsis:
        return entry
    if isinstance(entry, slice):
        ends = entry.start, entry.stop, entry.step
        return slice(*[None if end is None else lift(end) for end in ends])
    node, mask = parts(entry)
    if mask:
        return as_flags(node, mask)
    return op.cast(node, "i") if 0 in node.shape and isinstance(entry, list) else node


# `wrap` turns a node into what the user's code is given. `parts` and `lift` go the other way.


def wrap(node: Node, mask: Mask | None = None, *, is_python: bool = False) -> Any:
    if node.shape:
        return Array(Buffer(node), mask=mask)
    if node.is_constant:
        return node.value.item() if is_python else node.value
    return Scalar(node, is_python)


def is_python(value: Any) -> bool:
    return type(value) in (bool, int, float) or (isinstance(value, Scalar) and value.is_python)


def parts(value: Any) -> tuple[Node, Mask | None]:
    if isinstance(value, Value):
        return value.read(), value.mask
    if isinstance(value, Node):
        return value, None
    if isinstance(value, (*NUMBERS, np.ndarray, range)):
        return constant(value), None
    if isinstance(value, str | dict | set) or not hasattr(value, "__len__"):
        raise TypeError(f"a number or an array is needed, and this is {type(value).__name__}")
    items = [lift(item) for item in value]
    return op.stack(items) if items else constant([]), None


def lift(value: Any) -> Node:
    """The node of a value whose length is fixed."""
    node, mask = parts(value)
    if mask:
        raise CannotLower(
            f"{UNFIXED_LENGTH}, which cannot be compiled here; use np.where and a mask"
        )
    return node


def common_mask(operands: list[tuple[Node, Mask | None]]) -> Mask | None:
    """The mask of the result, when the operands are broadcast together."""
    found = next((mask for _, mask in operands if mask), None)
    if found is None:
        return None
    for node, mask in operands:
        is_spread = len(node.shape) < -found.axis or node.shape[found.axis] == 1
        if not (mask.matches(found) if mask else is_spread):
            raise CannotLower(f"{UNFIXED_LENGTH}, and the other array's length is not the same")
    return found


def apply(operation: Callable[..., Node], *values: Any) -> Any:
    """An operation on nodes, element by element."""
    operands = [parts(value) for value in values]
    mask = common_mask(operands)
    return wrap(operation(*[node for node, _ in operands]), mask)
