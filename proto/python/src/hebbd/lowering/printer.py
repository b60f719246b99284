"""Writes a method's graph as statements of the core subset.

Each node first gets a variable of its own, unless it is written inside the one expression that uses
it. Copies move the attributes in and out, and join the arms of branches. Then the two ends of each
copy become one variable wherever their values are never needed at the same time, as in a register
allocator. So a write to one row of an attribute stays a write to one row, and no two names alias.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from typing import Any

from .graph import TOKEN, Block, Branch, Location, Loop, Node, Role
from .literals import literal

# A variable is the node that it first held, or the text of an attribute.
Variable = Node | str
Line = tuple[str, Location | None]

INLINED_MAX = 12  # operations in one expression

_INDENT = " " * 8
_LITERAL_MAX = 60  # characters
_NAMED_MAX = 1 << 16  # numbers; the daemon computes a larger array only inside a method
_ATOM, _UNARY = 10, 7
_PRECEDENCE = {"**": 8, "+": 5, "-": 5, "<<": 4, ">>": 4, "&": 3, "^": 2, "|": 1}
_PRECEDENCE |= dict.fromkeys(("*", "/", "//", "%", "@"), 6)
_PRECEDENCE |= dict.fromkeys(("<", "<=", ">", ">=", "==", "!="), 0)


@dataclass
class _Statement:
    form: str  # its text, with {0} for the target and {1} for the value
    target: Variable | None
    value: Node | str
    location: Location | None
    uses: set[Variable]
    source: Variable | None = None  # if it only copies a variable
    bodies: list[list[_Statement]] = field(default_factory=list)


class Printer:
    def __init__(
        self,
        body: Block,
        stores: dict[str, Node],
        result: Node | None,
        token: Node,
        constants: dict[str, str],
    ) -> None:
        """`stores` has each attribute's last value. `constants` gains names for long literals."""
        self._stores, self._result, self._constants = stores, result, constants
        self._uses: Counter[Node] = Counter()
        self._used_in: dict[Node, set[int]] = defaultdict(set)
        self._segment = 0  # an expression may be inlined only within one segment of statements
        self._inlined: set[Node] = set()
        self._sizes: dict[Node, int] = {}
        self._named: dict[Node, str] = {}
        self._loads: dict[Node, None] = {}
        self._copies: list[tuple[Variable, Variable]] = []
        self._conflicts: dict[Variable, set[Variable]] = defaultdict(set)
        self._parents: dict[Variable, Variable] = {}
        self._names: dict[Variable, str] = {}
        self._live = self._reach(body, [token, *stores.values(), *filter(None, [result])])
        self._body = body

    def _reach(self, body: Block, roots: list[Node]) -> set[Node]:
        carried: dict[Node, list[Node]] = {}
        blocks = [body]
        for block in blocks:
            for item in block.items:
                if isinstance(item, Branch):
                    blocks += item.arms
                elif isinstance(item, Loop):
                    blocks.append(item.body)
                    for node, first in item.first.items():
                        carried[node] = [first, item.following.get(node, node)]
        live: set[Node] = set()
        while roots:
            if (node := roots.pop()) not in live:
                live.add(node)
                roots += carried.get(node, node.args)
        return live

    def _use(self, node: Node, times: int = 1) -> None:
        self._uses[node] += times
        self._used_in[node].add(self._segment)
        if node.role is Role.LOAD:
            self._loads[node] = None

    def _kept(self, nodes: Any) -> list[Node]:
        return [node for node in nodes if node in self._live and node.kind != TOKEN]

    def _choose_inlined(self, block: Block, outputs: list[Node]) -> None:
        """Backwards, so that all uses of a node are known when it is reached."""
        self._segment += 1
        for node in outputs:
            self._use(node)
        for item in reversed(block.items):
            if isinstance(item, Branch) and any(node in self._live for node in item.choices):
                for side, arm in enumerate(item.arms, 1):
                    self._choose_inlined(arm, [c.args[side] for c in self._kept(item.choices)])
                self._segment += 1
                self._use(item.condition)
            elif isinstance(item, Loop) and any(node in self._live for node in item.first):
                carried = self._kept(item.first)
                self._choose_inlined(item.body, [item.following.get(c, c) for c in carried])
                self._segment += 1
                for node in carried:
                    self._use(item.first[node])
            elif isinstance(item, Node) and item in self._live:
                self._choose_for(item)

    def _choose_for(self, node: Node) -> None:
        times = 1
        is_movable = self._used_in[node] == {self._segment} and node not in self._named
        is_wanted = node.role is Role.VIEW or (node.role is Role.PURE and self._uses[node] == 1)
        if is_movable and is_wanted:
            self._inlined.add(node)
            times = self._uses[node]
        if node.role is Role.UPDATE:
            self._segment += 1
        for arg in node.args if node.kind != TOKEN or node.role is Role.EFFECT else ():
            self._use(arg, times)

    def _leaves(self, node: Node) -> set[Variable]:
        if node.kind == TOKEN or node.role in (Role.CONSTANT, Role.NAME):
            return set()
        return self._operands(node) if node in self._inlined else {node}

    def _operands(self, node: Node) -> set[Variable]:
        return set().union(*map(self._leaves, node.args))

    def _copy(self, target: Variable, node: Node, location: Location | None) -> _Statement:
        leaves = self._leaves(node)
        source = node if leaves == {node} else None
        if source:
            self._copies.append((target, source))
        return _Statement("{0} = {1}", target, node, location, leaves, source)

    def _statements(self, block: Block) -> list[_Statement]:
        found: list[_Statement] = []
        for item in block.items:
            if isinstance(item, Branch):
                found += self._branch(item)
            elif isinstance(item, Loop):
                found += self._loop(item)
            elif item in self._live:
                found += self._operation(item)
        return found

    def _operation(self, node: Node) -> list[_Statement]:
        self._sizes[node] = 1 + sum(self._sizes[arg] for arg in node.args if arg in self._inlined)
        if self._sizes[node] >= INLINED_MAX and node.role is Role.PURE:
            self._inlined.discard(node)
        if node in self._inlined or (node.kind == TOKEN and node.role is not Role.EFFECT):
            return []
        if node.role is Role.UPDATE:
            uses = set().union({node}, *map(self._leaves, node.args[1:]))
            write = _Statement("{0}{1}", node, node, node.location, uses)
            return [self._copy(node, node.args[0], node.location), write]
        if node.template == "{0}" and node not in self._named:
            return [self._copy(node, node.args[0], node.location)]
        if node.kind == TOKEN:
            return [_Statement("{1}", None, node, node.location, self._operands(node))]
        return [_Statement("{0} = {1}", node, node, node.location, self._operands(node))]

    def _branch(self, branch: Branch) -> list[_Statement]:
        if not any(node in self._live for node in branch.choices):
            return []
        bodies = [
            self._statements(arm)
            + [
                self._copy(node, node.args[side], branch.location)
                for node in self._kept(branch.choices)
            ]
            for side, arm in enumerate(branch.arms, 1)
        ]
        uses = self._leaves(branch.condition)
        return [_Statement("if {1}:", None, branch.condition, branch.location, uses, None, bodies)]

    def _loop(self, loop: Loop) -> list[_Statement]:
        if not any(node in self._live for node in loop.first):
            return []
        carried, body = self._kept(loop.first), self._statements(loop.body)
        location = body[0].location if body else None
        # Copy the next values through temporaries, since one of them may be another's old value.
        temporaries = [Node(Role.CARRIED, "", (), node.shape, node.kind, -1) for node in carried]
        for node, temporary in zip(carried, temporaries, strict=True):
            body.append(self._copy(temporary, loop.following.get(node, node), location))
        body += [
            self._copy(node, temporary, location)
            for node, temporary in zip(carried, temporaries, strict=True)
        ]
        head = f"for {loop.index.template} in {loop.iterations}:"
        before = [self._copy(node, loop.first[node], location) for node in carried]
        return [*before, _Statement(head, None, "", location, set(), None, [body])]

    def _find_conflicts(self, statements: list[_Statement], live: set[Variable]) -> set[Variable]:
        """Returns the variables that are needed before the statements, given those after."""
        live = set(live)
        for statement in reversed(statements):
            if len(statement.bodies) == 2:
                live = set().union(*[self._find_conflicts(arm, live) for arm in statement.bodies])
            elif statement.bodies:
                live |= self._find_conflicts(statement.bodies[0], live)
                live |= self._find_conflicts(statement.bodies[0], live)
            if (target := statement.target) is not None:
                live.discard(target)
                for other in live - {statement.source}:
                    self._conflicts[target].add(other)
                    self._conflicts[other].add(target)
            live |= statement.uses
        return live

    def _root(self, variable: Variable) -> Variable:
        while variable in self._parents:
            parent = self._parents[variable]
            self._parents[variable] = self._parents.get(parent, parent)  # keeps the paths short
            variable = parent
        return variable

    def _in_conflict(self, *roots: Variable) -> bool:
        """Each of the two roots lists every conflict between them, so read the shorter list."""
        fewer, more = sorted(roots, key=lambda root: len(self._conflicts[root]))
        return any(self._root(alias) == more for alias in self._conflicts[fewer])

    def _coalesce(self) -> None:
        def size(copy: tuple[Variable, Variable]) -> int:
            return max(math.prod(end.shape) for end in copy if isinstance(end, Node))

        for copy in sorted(self._copies, key=size, reverse=True):
            kept, other = sorted(map(self._root, copy), key=lambda end: isinstance(end, Node))
            if (
                kept is other
                or isinstance(other, str)
                or kept in self._named
                or other in self._named
            ):
                continue
            if not self._in_conflict(kept, other):
                self._parents[other] = kept
                self._conflicts[kept] |= self._conflicts[other]

    def _name(self, variable: Variable) -> str:
        variable = self._root(variable)
        if isinstance(variable, str):
            return variable
        if variable in self._named:
            return self._named[variable]
        return self._names.setdefault(variable, f"t{len(self._names) + 1}")

    def _operand(self, node: Node) -> tuple[str, int]:
        if node.is_constant:
            text = literal(node.value)
            if len(text) > _LITERAL_MAX and math.prod(node.shape) <= _NAMED_MAX:
                text = self._constants.setdefault(text, f"C{len(self._constants) + 1}")
            return text, _UNARY if text[0] == "-" else _ATOM
        if node.role is Role.NAME or node.kind == TOKEN:
            return node.template, _ATOM
        return self._expression(node) if node in self._inlined else (self._name(node), _ATOM)

    def _expression(self, node: Node) -> tuple[str, int]:
        operands, template = [self._operand(arg) for arg in node.args], node.template
        if template == "{0}":
            return operands[0]
        precedence, least = _ATOM, [_ATOM if template.startswith("{0}") else 0]
        if template == "-{0}":
            precedence, least = _UNARY, [_ATOM]
        elif template[:4] + template[-4:] == "{0}  {1}" and template[4:-4] in _PRECEDENCE:
            precedence = _PRECEDENCE[template[4:-4]]
            least = [precedence + (precedence in (0, 8)), precedence + 1]
        texts = [
            f"({text})" if i < len(least) and own < least[i] else text
            for i, (text, own) in enumerate(operands)
        ]
        return template.format(*texts), precedence

    def _is_shared(self, node: Node, is_computed: bool) -> bool:
        """Whether its text gives an array that has another name."""
        if not node.shape or node.is_constant:
            return node.is_constant and literal(node.value) in self._constants
        if node.template == "{0}" and (is_computed or node in self._inlined):
            return self._is_shared(node.args[0], False)
        return node.role is Role.VIEW or not (is_computed or node in self._inlined)

    def _lines(self, statements: list[_Statement], indent: str) -> list[Line]:
        lines: list[Line] = []
        for statement in statements:
            target, value = statement.target, statement.value
            if statement.source and target and self._root(statement.source) == self._root(target):
                continue
            text = value
            if isinstance(value, Node):
                is_computed = value is target or value.kind == TOKEN
                text, precedence = (self._expression if is_computed else self._operand)(value)
                if statement.form == "{0} = {1}" and self._is_shared(value, is_computed):
                    text = f"{text}.copy()" if precedence == _ATOM else text
            elif isinstance(target, Node) and target.shape:
                text = f"{value}.copy()"
            head = statement.form.format(target and self._name(target), text)
            lines.append((indent + head, statement.location))
            for i, body in enumerate(statement.bodies):
                inner = self._lines(body, indent + "    ")
                if i == 0:
                    lines += inner or [(f"{indent}    pass", statement.location)]
                elif inner:
                    lines += [(f"{indent}else:", statement.location), *inner]
        return lines

    def lines(self, given: dict[Node, str] | None = None) -> list[Line]:
        """For `__init__`, `given` has the nodes that are attributes from the moment they are made.

        A caller's network takes the place of an attribute's last write there, so no other value
        may share its variable.
        """
        self._named = given or {}
        for node in self._stores.values():  # all are worked out before any is stored
            self._use(node)
        self._choose_inlined(self._body, [self._result] if self._result else [])
        statements = self._statements(self._body)
        for node in self._loads:
            self._copies.append((node, node.template))
            load = _Statement(
                "{0} = {1}", node, node.template, None, {node.template}, node.template
            )
            statements.insert(0, load)
        ending = []
        if self._result:
            action = Node(Role.CARRIED, "", (), self._result.shape, self._result.kind, -1)
            statements.append(self._copy(action, self._result, self._result.location))
            ending = [_Statement("return {1}", None, action, self._result.location, {action})]
        for name, node in self._stores.items():
            if self._named.get(node) != name:
                statements.append(self._copy(name, node, node.location))
        if given is not None:
            users = Counter(source for _, source in self._copies)
            self._copies = [
                (target, source)
                for target, source in self._copies
                if isinstance(target, Node) or self._uses[source] == users[source] == 1  # type: ignore[index]
            ]
        attributes: set[Variable] = {*self._stores, *[node.template for node in self._loads]}
        self._find_conflicts(statements + ending, attributes)
        self._coalesce()
        lines = self._lines(statements + ending, _INDENT)
        if ending and len(lines) > 1 and self._name(action) not in attributes:
            target, _, value = lines[-2][0].partition(" = ")
            if target == _INDENT + self._name(action):
                lines[-2:] = [(f"{_INDENT}return {value}", lines[-2][1])]
        return lines
