"""Checks of a function's bytecode: that its source text is current, and that it can be lowered."""

from __future__ import annotations

import ast
import dis
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from types import CodeType
from typing import Any

# A rule may catch these. They do not depend on the data, so they are raised during lowering.
_STATIC_ERRORS = ("AttributeError", "ImportError", "KeyError", "StopIteration", "TypeError")


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for item in code.co_consts:
        if isinstance(item, CodeType):
            yield from _codes(item)


def _fingerprint(code: CodeType) -> list[Any]:
    """The parts of the bytecode that depend only on the function's own text."""
    found: list[Any] = []
    for one in _codes(code):
        for step in dis.get_instructions(one):
            if step.opcode in dis.hasname or step.opcode in dis.haslocal:
                found.append(step.argval)
            elif step.opcode in dis.hasconst:
                found.append(None if isinstance(step.argval, CodeType) else repr(step.argval))
            elif step.opname.startswith(("BINARY", "INPLACE", "UNARY", "COMPARE", "POP_JUMP")):
                found.append((step.opname, None if "JUMP" in step.opname else step.arg))
    return found


@lru_cache(maxsize=16)
def _compiled(text: str, file: str) -> list[CodeType]:
    flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    return list(_codes(compile(text, file, "exec", flags, dont_inherit=True)))


def find_definition(code: CodeType, text: str) -> ast.FunctionDef | None:
    """None if there is no text, or if the file has changed since Python read it."""
    try:
        candidates = [
            candidate
            for candidate in _compiled(text, code.co_filename)
            if (candidate.co_name, candidate.co_firstlineno) == (code.co_name, code.co_firstlineno)
        ]
    except (SyntaxError, ValueError):
        return None
    if not any(
        candidate == code or _fingerprint(candidate) == _fingerprint(code)
        for candidate in candidates
    ):
        return None
    for node in ast.walk(ast.parse(text)):
        if not isinstance(node, ast.FunctionDef) or node.name != code.co_name:
            continue
        if min([node.lineno, *[x.lineno for x in node.decorator_list]]) == code.co_firstlineno:
            return node
    return None


def has_branches(code: CodeType) -> bool:
    return any("JUMP" in step.opname for one in _codes(code) for step in dis.get_instructions(one))


def _fault(step: dis.Instruction, before: dis.Instruction, code: CodeType) -> str | None:
    is_outer = step.opname == "STORE_DEREF" and step.argval in code.co_freevars
    if is_outer or step.opname == "STORE_GLOBAL":
        return f"all trials share `{step.argval}`, so a compiled rule cannot set it; use `self`"
    is_bare = (before.opname, step.opname) == ("PUSH_EXC_INFO", "POP_TOP")
    if is_bare or (step.opname.endswith("EXC_MATCH") and before.argval not in _STATIC_ERRORS):
        return "a compiled rule raises no error for `except` to catch; test the value with `if`"
    return None


@lru_cache(maxsize=256)
def first_fault(code: CodeType) -> tuple[str, int] | None:
    """The reason and the line of a fault that running the function would not reveal."""
    for one in _codes(code):
        for before, step in pairwise(dis.get_instructions(one)):
            if fault := _fault(step, before, code):
                lines = (line for start, end, line in one.co_lines() if start <= step.offset < end)
                return fault, next(lines) or one.co_firstlineno
    return None
