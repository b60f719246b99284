"""A long `deque` with a `maxlen`, kept as a ring buffer of fixed size.

A real deque would give the state a form for each of its lengths.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any

import numpy as np

from . import operations as op
from .calls import Substitute, call, fixed
from .graph import CannotLower, Node, constant, graph
from .heap import tuple_like
from .values import Array, Buffer, Value, lift, wrap
from .views import from_start

SHORTEST = 9  # a shorter deque stays a real one


def _mapped(function: Callable[..., Any], tree: Any, *others: Any) -> Any:
    """An item is a number, an array, or a tuple of items."""
    if not isinstance(tree, tuple):
        return function(tree, *others)
    return tuple_like(
        tree, [_mapped(function, *parts) for parts in zip(tree, *others, strict=True)]
    )


def _held(item: Any) -> Any:
    """A real deque would see later writes to the array, and our copy would not. So refuse them."""
    if isinstance(item, Array):
        item.buffer.is_in_ring = True
    return item


class RingBuffer(Value, SimpleNamespace):
    maxlen: int
    count: Any  # of all that were ever appended
    items: Any  # None before the first

    def append(self, item: Any) -> None:
        def blank(part: Any) -> Any:
            node = lift(part)
            return wrap(
                op.broadcast_to(op.cast(constant(0), node.kind), (self.maxlen, *node.shape))
            )

        def put(rows: Array, part: Any) -> Any:
            if lift(part).kind == "f" and rows.dtype != float:
                rows = rows.astype(float)
            rows[self.count % self.maxlen] = _held(part)
            return rows

        if self.items is None:
            self.items = _mapped(blank, item)
        self.items = _mapped(put, self.items, item)
        self.count += 1

    def extend(self, items: Any) -> None:
        for item in items:
            self.append(item)

    def clear(self) -> None:
        self.count = 0

    def length(self) -> Any:
        return wrap(
            op.elementwise("minimum", lift(self.count), constant(self.maxlen)), is_python=True
        )

    def _at(self, places: Any) -> Any:
        rows = (self.count - self.length() + places) % self.maxlen
        return _mapped(lambda column: _held(call(np.copy, column[rows])), self.items)

    def __getitem__(self, key: Any) -> Any:
        place = wrap(from_start(lift(key), lift(self.length())))
        graph().require(
            lift((place >= 0) & (place < self.length())), "a deque's index is too large"
        )
        return self._at(place)

    def __bool__(self) -> bool:
        return self.items is not None and bool(self.count > 0)

    def __len__(self) -> int:
        return int(self.length().__index__())

    def rows(self) -> Iterator[tuple[Any, Any]]:
        for i in range(0 if self.items is None else self.maxlen):
            yield i < self.length(), self._at(i)

    def __iter__(self) -> Iterator[Any]:
        return (row for counts, row in self.rows() if counts)

    def in_order(self) -> Array:
        if isinstance(self.items, tuple):
            raise CannotLower("a deque of tuples cannot be one array; take its items by index")
        if self.items is None:
            return Array(Buffer(constant([])))
        ordered: Array = self._at(wrap(constant(range(self.maxlen))))[: self.length()]
        return ordered

    def read(self) -> Node:
        return self.in_order().read()

    @property
    def mask(self) -> Any:  # type: ignore[override]
        return self.in_order().mask


class DequeType(Substitute):
    real = deque

    def __call__(self, items: Any = (), maxlen: Any = None) -> Any:
        maxlen, current = fixed(maxlen), graph()
        if maxlen is None or maxlen < SHORTEST or not current.strategy.uses_rings:
            return deque(items, maxlen)
        current.has_rings = True
        ring = RingBuffer(maxlen=maxlen, count=0, items=None)
        ring.extend(items)
        return ring
