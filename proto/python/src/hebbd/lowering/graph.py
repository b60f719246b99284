"""What a method did, as a list of operations on values that never change.

A node is one operation, written as a template of Python text. Two nodes with the same template and
arguments have the same `number`, and the second is not recorded if the first is in scope. That is
what lets a piece of the user's code be run again, to take the other side of a branch: the part
before the branch records nothing new, and arrives at the same condition.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache
from types import FrameType
from typing import Any

import numpy as np

Shape = tuple[int, ...]
Location = tuple[str, int]  # a file and a line of the user's

# A node's kind is NumPy's letter for it. Each kind here can hold those before it.
KINDS: dict[str, type] = {"b": bool, "i": int, "f": float}
TOKEN = "t"  # the kind of a node that holds no value, and only keeps effects in order

NODES_MAX = 20_000
USER_SCOPE = "__user_code__"  # a name among the builtins of the user's functions, and no others


class CannotLower(BaseException):
    """The class cannot be lowered. It is not an Exception, so the user's code won't catch it."""

    def __init__(self, reason: str, location: Location | None = None) -> None:
        super().__init__(reason)
        self.location = location


class TooManyPaths(CannotLower):
    """Branches that could not be merged have multiplied."""


class TooManyForms(CannotLower):
    """The structure of the state keeps changing, as it does when a list grows for ever."""


class WidenedBool(CannotLower):
    """A value that is a bool on some paths was made a number, and it matters which it was."""

    def __init__(self) -> None:
        super().__init__("this value can be a bool or a number; give it only one of the two")


def check_width(dtype: np.dtype[Any]) -> None:
    """Refuses types that overflow or lose digits in NumPy, where a compiled rule would not."""
    if dtype.kind == "u" or (dtype.kind in "if" and dtype.itemsize < 4):
        raise CannotLower(f"a compiled rule has no numbers of type {dtype}; use int, float or bool")


class Role(Enum):
    CONSTANT = auto()
    NAME = auto()  # a parameter, an argument of the method, or a loop's index
    LOAD = auto()  # an attribute, as it was when the method began
    PURE = auto()
    VIEW = auto()  # pure, but in NumPy it shares its first argument's memory
    UPDATE = auto()  # its first argument, with a part replaced by its second
    EFFECT = auto()  # a random draw or an assertion; its last argument is a token
    CHOICE = auto()  # of a condition and a value from each arm of a Branch
    CARRIED = auto()  # a value that changes from one iteration of a Loop to the next
    FINAL = auto()  # that value, after the loop


@dataclass(eq=False, slots=True)
class Node:
    role: Role
    template: str
    args: tuple[Node, ...]
    shape: Shape
    kind: str
    number: int
    value: Any = None  # known for a constant, and for what follows from parameters alone
    params: frozenset[str] = frozenset()  # those that `value` follows from
    bounds: range | None = None  # what an integer can be
    location: Location | None = None
    is_widened: bool = False  # it is a number here, but on some paths NumPy has a bool

    @property
    def may_be_bool(self) -> bool:
        return self.kind == "b" or self.is_widened

    @property
    def is_constant(self) -> bool:
        return self.role is Role.CONSTANT

    def span(self) -> range | None:
        if self.is_constant and self.kind == "i" and not self.shape:
            return range(self.value, self.value + 1)
        return self.bounds


@dataclass(eq=False)
class Block:
    parent: Block | None = None
    known: dict[int, bool] = field(default_factory=dict)  # conditions, by number
    items: list[Node | Branch | Loop] = field(default_factory=list)
    nodes: dict[int, Node] = field(default_factory=dict)

    def outwards(self) -> Iterator[Block]:
        block: Block | None = self
        while block:
            yield block
            block = block.parent


@dataclass(eq=False)
class Branch:
    condition: Node
    arms: tuple[Block, Block]
    location: Location | None
    choices: list[Node] = field(default_factory=list)


@dataclass(eq=False)
class Loop:
    index: Node
    iterations: range
    body: Block
    first: dict[Node, Node] = field(default_factory=dict)  # of each carried node
    following: dict[Node, Node] = field(default_factory=dict)


@dataclass
class Strategy:
    """How to lower. The defaults give the best program, and `lower` changes one after a failure."""

    rolls_loops: bool = True
    keeps_reals: bool = True  # a public number such as `self.bias = 0.0` is part of the network
    uses_rings: bool = True
    mixes_forms: bool = True  # also lower for the forms that only `keep_weights` can bring about
    exact_aliases: bool = False  # never let one array stand for either of two others
    widens_bools: bool = True  # one number may stand for a bool on some paths, and not on others
    allows_autopilot: bool = True
    constants: frozenset[str] = frozenset()  # parameters to treat as constants
    assigned: frozenset[str] = frozenset()  # parameters that a method assigns to
    needed_locals: frozenset[str] = frozenset()  # variables that a merge must not drop


@cache
def _evaluator(template: str, count: int) -> Callable[..., Any]:
    names = [f"a{i}" for i in range(count)]
    text = f"lambda {', '.join(names)}: {template.format(*names)}"
    function: Callable[..., Any] = eval(text, {"np": np})
    return function


def user_location() -> Location | None:
    frame: FrameType | None = sys._getframe(2)
    while frame and USER_SCOPE not in frame.f_builtins:
        frame = frame.f_back
    return (frame.f_code.co_filename, frame.f_lineno) if frame else None


class Graph:
    def __init__(self, strategy: Strategy) -> None:
        self.strategy = strategy
        self.block = Block()
        self.start: Block | None = None  # the body of __init__, while that runs
        self.opened: list[Branch] | None = None  # since the innermost `join` began its path
        self.fixed: set[str] = set()  # the parameters whose values the program depends on
        self.shared: dict[int, Any] = {}  # by id, what all trials share and none may change
        self.branching: set[str] = set()  # the parameters that alone decide some branch
        self.has_loops = self.has_rings = self.has_kept_reals = self.has_mixed_forms = False
        self.recorded = 0  # operations of the method under way
        self.work = 0  # operations that were asked for, including those that were already recorded
        self.loop_depth = 0
        self.replays = 0  # times that a piece of code was run again
        self._numbers: dict[Hashable, int] = {}
        self.token = self.name("", (), TOKEN)  # stands for all effects so far

    def begin_method(self) -> Block:
        self.block, self.recorded = Block(), 0
        self.token = self.name("", (), TOKEN)
        return self.block

    @contextmanager
    def inside(self, block: Block) -> Iterator[None]:
        outer, self.block = self.block, block
        try:
            yield
        finally:
            self.block = outer

    def number(self, key: Hashable) -> int:
        return self._numbers.setdefault(key, len(self._numbers))

    def constant(self, value: Any) -> Node:
        array = np.asarray(value)
        check_width(array.dtype)
        kind = array.dtype.kind
        if kind not in KINDS:
            raise CannotLower(
                f"a compiled rule computes with real numbers, and not with {value!r:.40}"
            )
        array = array.astype(KINDS[kind])
        array.flags.writeable = False
        number = self.number((kind, array.shape, array.tobytes()))
        return Node(Role.CONSTANT, "", (), array.shape, kind, number, array[()])

    def name(self, text: str, shape: Shape, kind: str, role: Role = Role.NAME) -> Node:
        return Node(role, text, (), shape, kind, self.number((text, shape, kind)))

    def find(self, number: int) -> Node | None:
        block: Block | None = self.block
        while block:
            if number in block.nodes:
                return block.nodes[number]
            block = block.parent
        return None

    def make(
        self,
        template: str,
        args: tuple[Node, ...],
        shape: Shape,
        kind: str,
        role: Role = Role.PURE,
        evaluate: Callable[..., Any] | None = None,
    ) -> Node:
        """Records an operation, or does it at once if its arguments are constants."""
        if 0 in shape:
            return self.constant(np.zeros(shape, KINDS[kind]))
        number = self.number((template, *[arg.number for arg in args]))
        self.work += not all(arg.is_constant for arg in args)
        if found := self.find(number):
            return found
        node = Node(role, template, args, shape, kind, number)
        if all(arg.value is not None for arg in args):
            evaluate = evaluate or _evaluator(template, len(args))
            known = self.constant(np.asarray(evaluate(*[arg.value for arg in args]), KINDS[kind]))
            assert known.shape == shape
            if all(arg.is_constant for arg in args):
                return known
            node.value = known.value
            node.params = frozenset().union(*[arg.params for arg in args])
        return self.record(node)

    def record(self, node: Node) -> Node:
        self.recorded += 1
        if self.recorded > NODES_MAX:
            raise CannotLower(
                f"one call takes more than {NODES_MAX:,} operations; "
                "work on whole arrays in place of loops"
            )
        node.location = user_location()
        self.block.items.append(node)
        self.block.nodes[node.number] = node
        return node

    def effect(self, template: str, args: tuple[Node, ...], shape: Shape, kind: str) -> Node:
        node = self.make(template, (*args, self.token), shape, kind, Role.EFFECT)
        if not node.is_constant:
            self.token = self.make("", (node,), (), TOKEN)
        return node

    def require(self, condition: Node, message: str) -> None:
        """The episode ends as diverged if the condition is false."""
        if condition.is_constant and condition.value:
            return
        text = repr(message).replace("{", "{{").replace("}", "}}")
        self.effect("assert {0}, " + text, (condition,), (), TOKEN)

    def value_of(self, node: Node, use: str) -> Any:
        """A value that must be known now. The parameters behind it can then no longer change."""
        if node.value is None:
            raise CannotLower(f"{use} cannot depend on the data in a compiled rule")
        self.fixed |= node.params
        return node.value


CURRENT: ContextVar[Graph] = ContextVar("graph")
graph = CURRENT.get


def constant(value: Any) -> Node:
    return graph().constant(value)


def widest(*kinds: str) -> str:
    return max(kinds, key="bif".index)
