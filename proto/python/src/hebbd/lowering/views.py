"""How a part of an array is read, and how a write to that part reaches the whole.

A view is a chain of steps from the array that owns the memory. An array whose length depends on the
data, such as `x[x > 0]`, keeps its full length, and has a Mask that says which elements it has.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import operations as op
from .graph import CannotLower, Node, Shape, constant, graph

UNFIXED_LENGTH = "this array's length depends on the data"


@dataclass(frozen=True)
class Mask:
    axis: int  # counted from the end, so that broadcasting does not move it
    node: Node

    def matches(self, other: Mask) -> bool:
        return self.axis == other.axis and self.node.number == other.node.number

    def aligned(self) -> Node:
        return op.reshape(self.node, self.node.shape + (1,) * (-1 - self.axis))

    def count(self) -> Node:
        return op.reduce("sum", self.node, None)

    def position(self, rank: Node) -> Node:
        """The index in the full array of element number `rank` of the masked one."""
        count = self.count()
        rank = from_start(rank, count)
        fits = op.elementwise("less", rank, count)
        fits = op.elementwise("logical_and", fits, op.elementwise("less_equal", constant(0), rank))
        graph().require(fits, "an index is out of range")
        args = self.node.args
        if self.node.template == "{0} < {1}" and _is_arange(args[0]) and not args[1].shape:
            return rank  # the mask keeps a prefix of the array
        return op.reduce("argmax", op.elementwise("greater", op.running_sum(self.node), rank), None)


@dataclass(frozen=True)
class Index:
    """Integers, fixed slices and None."""

    key: op.Key

    def read(self, whole: Node) -> Node:
        return op.index(whole, self.key)

    def write(self, whole: Node, part: Node) -> Node:
        return op.update(whole, self.key, part)


@dataclass(frozen=True)
class Pick:
    """Any fixed choice of elements."""

    numbers: op.Numbers

    def read(self, whole: Node) -> Node:
        return op.gather(whole, self.numbers)

    def write(self, whole: Node, part: Node) -> Node:
        return op.scatter(whole, self.numbers, part)


@dataclass(frozen=True)
class Lookup:
    """Arrays of computed indices, all of one shape, for the axes from `axis` on."""

    axis: int
    indices: tuple[Node, ...]

    def _keys(self) -> list[op.Key]:
        lists = [op.flat(indices) for indices in self.indices]
        before = (slice(None),) * self.axis
        return [
            (*before, *[op.index(indices, (constant(i),)) for indices in lists])
            for i in range(lists[0].shape[0])
        ]

    def _shape(self, whole: Node, middle: Shape) -> Shape:
        return whole.shape[: self.axis] + middle + whole.shape[self.axis + len(self.indices) :]

    def read(self, whole: Node) -> Node:
        lengths = whole.shape[self.axis : self.axis + len(self.indices)]
        joined = self.indices[0]
        for indices, length in zip(self.indices[1:], lengths[1:], strict=True):
            rows = op.elementwise("multiply", joined, constant(length))
            joined = op.elementwise("add", rows, from_start(indices, constant(length)))
        merged = op.reshape(whole, self._shape(whole, (math.prod(lengths),)))
        return op.take(merged, joined, self.axis)

    def write(self, whole: Node, part: Node) -> Node:
        keys = self._keys()
        if part.shape:
            part = op.reshape(part, self._shape(whole, (len(keys),)))
        for i, key in enumerate(keys):
            place = (slice(None),) * self.axis + (constant(i),)
            whole = op.update(whole, key, op.index(part, place) if part.shape else part)
        return whole


ViewStep = Index | Pick | Lookup


@dataclass
class Part:
    """What a key selects."""

    steps: tuple[ViewStep, ...]
    shape: Shape
    mask: Mask | None = None
    is_view: bool = True


def _is_arange(node: Node) -> bool:
    return node.is_constant and np.array_equal(node.value, np.arange(np.size(node.value)))


def from_start(index: Node, length: Node) -> Node:
    """An index that may count from the end, as one that does not."""
    if index.is_constant and np.all(index.value >= 0):
        return index
    negative = op.elementwise("less", index, constant(0))
    return op.where(negative, op.elementwise("add", index, length), index)


def _slice_mask(entry: slice, length: int) -> Node:
    if entry.step is not None:
        raise CannotLower("a slice whose ends depend on the data cannot have a step")
    places, tests = constant(np.arange(length)), []
    for name, end in ("greater_equal", entry.start), ("less", entry.stop):
        if end is not None:
            tests.append(op.elementwise(name, places, from_start(end, constant(length))))
    return tests[0] if len(tests) == 1 else op.elementwise("logical_and", *tests)


def _axes_taken(entry: Any) -> int:
    if isinstance(entry, Node) and entry.kind == "b":
        return len(entry.shape)
    return int(entry is not None and entry is not Ellipsis)


def _one_for_each_axis(entries: list[Any], shape: Shape) -> list[Any]:
    spare = len(shape) - sum(map(_axes_taken, entries))
    if spare < 0:
        raise IndexError(f"too many indices for an array of shape {shape}")
    at = next((i for i, entry in enumerate(entries) if entry is Ellipsis), len(entries))
    return entries[:at] + [slice(None)] * spare + entries[at + 1 :]


def _fixed_slice(entry: slice) -> slice | None:
    ends = entry.start, entry.stop, entry.step
    if any(end is not None and end.value is None for end in ends):
        return None
    return slice(*[end and int(graph().value_of(end, "a slice")) for end in ends])


def _index_into_mask(mask: Mask, entry: Any) -> Any:
    """What an entry of a key means for the axis that has the mask."""
    if isinstance(entry, slice) and entry == slice(None):
        return mask.node
    if not isinstance(entry, Node) or entry.kind != "i":
        raise CannotLower(f"{UNFIXED_LENGTH}, so only whole numbers can index it")
    if not entry.shape:
        return mask.position(entry)
    ranks = op.flat(entry)
    found = [mask.position(op.index(ranks, (constant(i),))) for i in range(ranks.shape[0])]
    return op.reshape(op.stack(found), entry.shape)


def select(shape: Shape, mask: Mask | None, entries: list[Any]) -> Part:
    """Each entry is None, Ellipsis, a node, or a slice of nodes."""
    nodes = [entry for entry in entries if isinstance(entry, Node)]
    if any(node.kind == "f" or (node.kind == "b" and not node.shape) for node in nodes):
        raise IndexError("an index must be a whole number, a slice, or an array of booleans")
    is_view = not any(node.shape for node in nodes)
    key: list[Any] = []
    axis = 0
    for entry in _one_for_each_axis(entries, shape):
        if isinstance(entry, slice):
            entry = _fixed_slice(entry) or _slice_mask(entry, shape[axis])
        taken = _axes_taken(entry)
        if mask and axis <= len(shape) + mask.axis < axis + taken:
            entry = _index_into_mask(mask, entry)
        key.append(entry)
        axis += taken
    nodes = [entry for entry in key if isinstance(entry, Node)]
    if not any(node.shape for node in nodes):
        return Part((Index(tuple(key)),), op.shape_after(shape, tuple(key)))
    if all(node.is_constant for node in nodes):
        plain = tuple(entry.value if isinstance(entry, Node) else entry for entry in key)
        numbers = op.element_numbers(shape)[plain]
        return Part((Pick(numbers),), numbers.shape, None, is_view)
    return _select_by_arrays(shape, key, is_view)


def _select_by_arrays(shape: Shape, key: list[Any], is_view: bool) -> Part:
    places = [i for i, entry in enumerate(key) if isinstance(entry, Node)]
    if not is_view and places[-1] - places[0] >= len(places):
        raise CannotLower("computed indices cannot have a slice between them; index in two steps")
    basic: list[Any] = []
    arrays: list[Node] = []
    for entry in key:
        if isinstance(entry, Node) and entry.shape:
            if not arrays:
                axis = sum(not isinstance(before, Node) for before in basic)
            basic += [slice(None)] * _axes_taken(entry)
            if entry.kind == "b" and entry.is_constant:
                arrays += map(constant, np.nonzero(entry.value))
            else:
                arrays.append(entry)
        else:
            basic.append(entry)
    first = Index(tuple(basic))
    shape = op.shape_after(shape, first.key)
    if all(array.kind == "i" for array in arrays):
        common = np.broadcast_shapes(*[array.shape for array in arrays])
        lookup = Lookup(axis, tuple(op.broadcast_to(array, common) for array in arrays))
        return Part(
            (first, lookup), shape[:axis] + common + shape[axis + len(arrays) :], None, False
        )
    if len(arrays) > 1:
        raise CannotLower("a mask that depends on the data must be the only array in an index")
    end = axis + len(arrays[0].shape)
    if shape[axis:end] != arrays[0].shape:
        raise IndexError(f"a mask of shape {arrays[0].shape} does not fit an array of {shape}")
    numbers = op.element_numbers(shape).reshape(*shape[:axis], -1, *shape[end:])
    mask = Mask(axis - numbers.ndim, op.flat(arrays[0]))
    steps = (first, Pick(numbers)) if end > axis + 1 else (first,)
    return Part(steps, numbers.shape, mask, is_view)


def as_flags(indices: Node, mask: Mask) -> Node:
    """Indices from np.nonzero, as the array of booleans that they came from."""
    if not _is_arange(indices):
        raise CannotLower(f"{UNFIXED_LENGTH}, so it cannot be an index; use a mask of booleans")
    return mask.node
