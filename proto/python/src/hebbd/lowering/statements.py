"""Runs a function one statement at a time, so that each branch is joined where it ends.

Python itself runs every simple statement and every expression. This needs the function's source
text. Without it the function is called as it is, and its branches are joined when it returns.
"""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType
from typing import Any

from ..rules.original import text_of_file
from . import operations as op
from .bytecode import find_definition, has_branches
from .control import join, roll
from .graph import constant, graph
from .heap import Locals
from .ring_buffers import RingBuffer
from .values import Array, Value, lift

# How a statement ended: None, or one of these words with the value that it returns.
Jump = tuple[str, Any] | None
Statement = Callable[[Locals], Jump]

JOIN = "__join__"
ROLLED_FROM = 150  # a loop that would record more operations than this is kept as a loop

_JUMPS = (ast.Return, ast.Break, ast.Continue)
_UNSUPPORTED = (ast.Yield, ast.YieldFrom, ast.Await, ast.Nonlocal, ast.Global, ast.NamedExpr)


class _Unsupported(Exception):
    pass


def _own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Without those of the functions that it defines."""
    yield node
    if not isinstance(node, ast.FunctionDef | ast.Lambda):
        for child in ast.iter_child_nodes(node):
            yield from _own_nodes(child)


def _has(statements: list[ast.stmt], *types: type) -> bool:
    return any(isinstance(node, types) for one in statements for node in _own_nodes(one))


class _JoinExpressions(ast.NodeTransformer):
    """Gives a join to each expression that branches."""

    def visit(self, node: ast.AST) -> Any:
        node = self.generic_visit(node)
        is_chain = isinstance(node, ast.Compare) and len(node.ops) > 1
        is_not = isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not)
        if not (is_chain or is_not or isinstance(node, ast.IfExp | ast.BoolOp)):
            return node
        joined: Any = ast.parse(f"{JOIN}(lambda: 0)", mode="eval").body
        for part in ast.walk(joined):
            ast.copy_location(part, node)
        joined.args[0].body = node
        return joined


@dataclass
class _Translator:
    file: str

    def _expression(self, node: ast.expr) -> CodeType:
        return compile(ast.fix_missing_locations(ast.Expression(node)), self.file, "eval")

    def _call_on(self, node: ast.expr, name: str) -> CodeType:
        """The call `name(node)`, at the user's line, so that an error in it names that line."""
        return self._expression(ast.copy_location(ast.Call(_name(name), [node], []), node))

    def _simple(self, node: ast.stmt) -> Statement:
        if _has([node], *_JUMPS):
            raise _Unsupported
        code = compile(ast.fix_missing_locations(ast.Module([node], [])), self.file, "exec")
        return lambda scope: exec(code, scope)

    def block(self, nodes: list[ast.stmt]) -> Statement:
        statements = [self._statement(node) for node in nodes]

        def run(scope: Locals) -> Jump:
            for statement in statements:
                if jump := statement(scope):
                    return jump
            return None

        return run

    def _statement(self, node: ast.stmt) -> Statement:
        if isinstance(node, ast.Return):
            code = self._expression(node.value or ast.Constant(None))
            return lambda scope: ("return", eval(code, scope))
        if isinstance(node, ast.Break | ast.Continue):
            jump = type(node).__name__.lower(), None
            return lambda scope: jump
        if isinstance(node, ast.Assert):
            return self._check(node.test, "__require__", node)
        if isinstance(node, ast.If):
            return self._if(node)
        if isinstance(node, ast.For):
            return _joined(self._for(node), _has([node], ast.Return))
        if isinstance(node, ast.While):
            return _joined(self._while(node), _has([node], ast.Return))
        if isinstance(node, ast.AnnAssign) and node.value:
            return self._simple(ast.copy_location(ast.Assign([node.target], node.value), node))
        return self._simple(node)

    def _check(self, test: ast.expr, name: str, node: ast.stmt) -> Statement:
        """A test that is known now is left to Python, which raises the user's own error."""
        code, plainly = self._call_on(test, name), self._plain(node)
        return lambda scope: None if eval(code, scope) else plainly(scope)

    def _plain(self, node: ast.stmt) -> Statement:
        if isinstance(node, ast.Assert):
            node = ast.copy_location(ast.Assert(ast.Constant(False), node.msg), node)
        return self._simple(node)

    def _if(self, node: ast.If) -> Statement:
        if len(node.body) == 1 and isinstance(node.body[0], ast.Raise) and not node.orelse:
            return self._check(node.test, "__forbid__", node.body[0])
        test = self._call_on(node.test, "__truth__")
        yes, no = self.block(node.body), self.block(node.orelse)
        return _joined(
            lambda scope: yes(scope) if eval(test, scope) else no(scope), _has([node], *_JUMPS)
        )

    def _while(self, node: ast.While) -> Statement:
        test = self._call_on(node.test, "__truth__")
        body, otherwise = self.block(node.body), self.block(node.orelse)

        def run(scope: Locals) -> Jump:
            while eval(test, scope):
                jump = body(scope)
                if jump and jump[0] != "continue":
                    return jump if jump[0] == "return" else None
            return otherwise(scope)

        return run

    def _for(self, node: ast.For) -> Statement:
        items, fetch = self._expression(node.iter), self._call_on(_name("__items__", node), "next")
        assign = self._simple(ast.copy_location(ast.Assign([node.target], _name("__item__")), node))
        body, otherwise = self.block(node.body), self.block(node.orelse)
        leaves = _has(node.body, ast.Break, ast.Return)

        def iterate(scope: Locals, is_present: Any, item: Any) -> Jump:
            if not is_present:
                return None
            scope["__item__"] = item
            assign(scope)
            del scope["__item__"]
            jump = body(scope)
            return None if jump and jump[0] == "continue" else jump

        def joined_iteration(scope: Locals, is_present: Any, item: Any) -> Jump:
            if leaves:
                return iterate(scope, is_present, item)
            jump: Jump = join(lambda: iterate(scope, is_present, item), scope, item)
            return jump

        def run(scope: Locals) -> Jump:
            source = eval(items, scope)
            rows = (
                source.rows()
                if isinstance(source, Array | RingBuffer)
                else ((True, x) for x in source)
            )
            outside = {"__builtins__": scope["__builtins__"], "__items__": _then_none(rows)}
            may_roll = isinstance(source, range) and not leaves and graph().strategy.rolls_loops
            while row := eval(fetch, outside):
                work = graph().work
                if jump := joined_iteration(scope, *row):
                    return jump if jump[0] == "return" else None
                rest = source[source.index(row[1]) + 1 :] if may_roll else range(0)
                if len(rest) > 2 and (graph().work - work) * len(rest) > ROLLED_FROM:
                    may_roll = False
                    if roll(lambda i: joined_iteration(scope, True, i), rest, scope):
                        scope["__item__"] = rest[-1]
                        assign(scope)
                        break
            return otherwise(scope)

        return run


def _name(name: str, at: ast.AST | None = None) -> ast.expr:
    node = ast.Name(name, ast.Load())
    return ast.copy_location(node, at) if at else node


def _then_none(rows: Iterator[Any]) -> Iterator[Any]:
    yield from rows
    yield None


def _joined(statement: Statement, jumps_out: bool) -> Statement:
    """Paths that end in different places cannot be merged, so they are left to an outer join."""
    if jumps_out:
        return statement
    return lambda scope: join(lambda: statement(scope), scope)


def _require(test: Any, wanted: bool = True) -> bool:
    if not isinstance(test, Value):
        return bool(test) == wanted
    node = op.elementwise(
        "not_equal" if wanted else "equal", op.reshape(lift(test), ()), constant(0)
    )
    if node.value is not None and not node.value:
        return False
    graph().require(node, "an assertion in the rule failed")
    return True


HELPERS: dict[str, Any] = {
    JOIN: lambda piece: join(piece, piece),
    "__truth__": bool,
    "__require__": _require,
    "__forbid__": lambda test: _require(test, False),
}


@lru_cache(maxsize=256)
def _translated(code: CodeType, file: str, text: str) -> Statement | None:
    if not has_branches(code):
        return None
    is_mangled = any("__" in name[1:].rstrip("_") for name in code.co_names if name[0] == "_")
    definition = find_definition(code, text)
    if not definition or is_mangled:
        return None
    if any(isinstance(node, _UNSUPPORTED) for node in ast.walk(definition)):
        return None
    try:
        return _Translator(file).block(_JoinExpressions().visit(definition).body)
    except _Unsupported:
        return None


def translate(code: CodeType) -> Statement | None:
    """A function's body; None if it has no branches, or cannot be run in this way."""
    return _translated(code, code.co_filename, text_of_file(code.co_filename))
