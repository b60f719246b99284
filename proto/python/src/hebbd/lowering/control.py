"""Branches and loops that depend on the data.

When Python asks whether a computed value is true, `decide` answers yes and opens a Branch. The
innermost `join` lets its piece of code finish, restores the heap, runs the piece again with the
answer no, and merges the two results. So any Python construct can branch, with or without its
source text. If each of n branches in a row has a join of its own, they cost 2n runs and not 2^n.

If two results cannot be merged, as when one path returned early, the join leaves that branch to the
join around it. The outermost one is around the whole method, where all results can be merged.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from . import operations as op
from .graph import Block, Branch, CannotLower, Loop, Node, Role, TooManyPaths, constant, graph
from .heap import Merger, Snapshot, Unmergeable
from .values import Scalar, decide

PATHS_MAX = 64  # through one join
REPLAYS_MAX = 2000  # in all, which bounds the time
_LOOP_PASSES_MAX = 6  # runs of a loop's body, to find the values that it changes


class _CannotJoin(BaseException):
    """The paths of a join cannot be merged."""


def snapshot(*roots: Any) -> Snapshot:
    return Snapshot(roots, graph().shared)


def choice(branch: Branch, yes: Node, no: Node) -> Node:
    """The value that is `yes` or `no`, by the side of the branch that was taken."""
    current = graph()
    if yes.kind == "b" and not yes.shape and yes.is_constant and no.is_constant:
        condition = branch.condition
        return condition if yes.value else op.elementwise("equal", condition, constant(0))
    number = current.number(("choice", branch.condition.number, yes.number, no.number))
    is_widened = yes.is_widened or no.is_widened
    if found := current.find(number):
        found.is_widened |= is_widened
        return found
    node = Node(Role.CHOICE, "", (branch.condition, yes, no), yes.shape, yes.kind, number)
    node.is_widened = is_widened
    spans = yes.span(), no.span()
    if spans[0] and spans[1]:
        node.bounds = range(min(spans[0][0], spans[1][0]), max(spans[0].stop, spans[1].stop))
    branch.choices.append(node)
    current.block.nodes[number] = node
    return node


class _Join:
    def __init__(self, piece: Callable[[], Any], roots: tuple[Any, ...], before: Snapshot) -> None:
        self._piece, self._roots, self._before = piece, roots, before
        self._paths = 0
        self.first: Branch | None = None

    def _after(self, result: Any) -> Snapshot:
        return snapshot(result, *self._roots, *self._before.things())

    def explore(self) -> Any:
        """Runs every path from the current block, and merges their results."""
        current = graph()
        self._paths += 1
        current.replays += self._paths > 1
        if self._paths > PATHS_MAX or current.replays > REPLAYS_MAX:
            reason = "too many branches follow one another here; use np.where in place of `if`"
            raise TooManyPaths(reason, self.first.location if self.first else None)
        opened: list[Branch] = []
        current.opened = opened
        result = self._piece()
        self.first = self.first or next(iter(opened), None)
        for branch in reversed(opened):
            taken = self._after(result)
            self._before.restore()
            current.block = branch.arms[1]
            other = self.explore()
            assert branch.arms[0].parent
            current.block = branch.arms[0].parent
            merger = Merger(
                self._before,
                (taken, self._after(other)),
                branch.arms,
                lambda yes, no, branch=branch: choice(branch, yes, no),  # type: ignore[misc]
            )
            try:
                result = merger.merge(result, other)
            except Unmergeable:
                raise _CannotJoin from None
        return result


def join(piece: Callable[[], Any], *roots: Any) -> Any:
    """Runs a piece of code on all its paths. It can change only what `roots` lead to."""
    current, before = graph(), snapshot(*roots)
    if before.has_iterator:
        return piece()
    outer = current.opened
    while True:
        block, attempt = current.block, _Join(piece, roots, before)
        try:
            return attempt.explore()
        except _CannotJoin:
            before.restore()
            current.block = block
        finally:
            current.opened = outer
        assert attempt.first
        decide(attempt.first.condition)


class _LoopRecorder:
    """Finds the values that a loop changes, by running its body until no new one appears."""

    def __init__(self, iterations: range) -> None:
        current = graph()
        self._outer = current.block
        self._depth = current.loop_depth + 1
        index = current.name(f"i{self._depth}", (), "i")
        self.loop = Loop(index, iterations, Block(self._outer))
        self.is_stable = False

    def begin_iteration(self) -> None:
        self.loop.body, self.loop.following = Block(self._outer), {}
        self.is_stable = True

    def carry(self, before: Node, after: Node) -> Node:
        loop = self.loop
        can_hold = before in loop.first and (before.is_widened or not after.is_widened)
        if can_hold and loop.following.setdefault(before, after) is after:
            return before
        first = loop.first.get(before, before)
        if first.args and loop.body.nodes.get(first.number) is first:
            raise Unmergeable
        number = graph().number(("carried", self._depth, len(loop.first), first.number))
        node = Node(Role.CARRIED, "", (), first.shape, first.kind, number)
        node.is_widened = before.is_widened or after.is_widened
        loop.first[node] = first
        self.is_stable = False
        return node

    def final(self, carried: Node, _: Node) -> Node:
        current, loop = graph(), self.loop
        body = tuple((node.number, after.number) for node, after in loop.following.items())
        number = current.number(("final", carried.number, loop.iterations, body))
        node = Node(Role.FINAL, "{0}", (carried,), carried.shape, carried.kind, number)
        node.is_widened = carried.is_widened
        return current.find(number) or current.record(node)


def roll(iterate: Callable[[Scalar], object], iterations: range, *roots: Any) -> bool:
    """Records a loop's body once for all iterations. Returns False if one body cannot do."""
    current, start = graph(), snapshot(*roots)
    outer, opened, recorder = current.block, current.opened, _LoopRecorder(iterations)
    loop = recorder.loop
    current.loop_depth += 1
    try:
        for _ in range(0 if start.has_iterator else _LOOP_PASSES_MAX):
            before = snapshot(*roots)
            recorder.begin_iteration()
            current.block, current.opened = loop.body, None
            iterate(Scalar(loop.index, True))
            current.block = outer
            sides = before, snapshot(*roots, *before.things())
            Merger(before, sides, (outer, loop.body), recorder.carry).merge(None, None)
            if recorder.is_stable:
                outer.items.append(loop)
                Merger(before, sides, (outer, loop.body), recorder.final).merge(None, None)
                current.has_loops = True
                return True
    except (CannotLower, Exception):
        pass  # the caller then runs the iterations one by one, which shows any real fault
    finally:
        current.block, current.opened = outer, opened
        current.loop_depth -= 1
    start.restore()
    return False
