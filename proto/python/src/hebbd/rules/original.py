"""The user's own text of a rule, which the daemon keeps beside the lowered text to show."""

from __future__ import annotations

import ast
import linecache
import sys
import textwrap
from types import FunctionType

from .base import Rule

_BYTES_MAX = 200_000


def text_of_file(file: str) -> str:
    """The text of a file, a notebook's cell or `python -c`. Empty if Python has not kept it."""
    if file == "<string>" and sys.argv[:1] == ["-c"]:
        return sys.orig_argv[-len(sys.argv)]
    return "".join(linecache.getlines(file))


def _defined(statement: ast.stmt) -> set[str]:
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        return {statement.name}
    if isinstance(statement, ast.Import | ast.ImportFrom):
        return {alias.asname or alias.name.partition(".")[0] for alias in statement.names}
    if isinstance(statement, ast.Assign | ast.AnnAssign):
        names = (node for node in ast.walk(statement) if isinstance(node, ast.Name))
        return {name.id for name in names if isinstance(name.ctx, ast.Store)}
    return set()


def _with_what_it_uses(text: str, name: str, line: int) -> str:
    """The text of a class, with the imports, constants and functions that it uses.

    The rest of the file is left out, since it may hold a token or something else that is private.
    """
    module = ast.parse(text)
    classes = (node for node in ast.walk(module) if isinstance(node, ast.ClassDef))
    kept: list[ast.stmt] = [
        node
        for node in classes
        if node.name == name and node.lineno <= line <= (node.end_lineno or 0)
    ]
    for statement in kept:  # which grows as more statements turn out to be used
        used = {node.id for node in ast.walk(statement) if isinstance(node, ast.Name)}
        used -= {node.arg for node in ast.walk(statement) if isinstance(node, ast.arg)}
        if isinstance(statement, ast.FunctionDef | ast.ClassDef):
            assignments = (node for node in ast.walk(statement) if isinstance(node, ast.Assign))
            used -= set().union(*map(_defined, assignments))
        kept += [other for other in module.body if other not in kept and _defined(other) & used]
    lines, found, end = text.splitlines(), "", 0
    for statement in sorted(kept, key=lambda node: node.lineno):
        first = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", [])])
        found += "\n" * min(first - end - 1, 2)
        found += textwrap.dedent("\n".join(lines[first - 1 : statement.end_lineno])) + "\n"
        end = statement.end_lineno or first
    return found.lstrip("\n")


def original_text(rule: type[Rule]) -> str | None:
    found: list[str] = []
    for owner in rule.__mro__:
        codes = [item.__code__ for item in vars(owner).values() if isinstance(item, FunctionType)]
        if not codes or owner.__module__ in (Rule.__module__, "abc"):
            continue
        try:
            text = text_of_file(codes[0].co_filename)
            text = _with_what_it_uses(text, owner.__name__, codes[0].co_firstlineno)
        except SyntaxError:  # the file has changed since Python read it
            continue
        if f"class {owner.__name__}" not in "".join(found):
            found.insert(0, text)
    whole = "\n\n".join(filter(None, found))
    return whole if 0 < len(whole.encode()) < _BYTES_MAX else None
