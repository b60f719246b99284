"""Gives Value its arithmetic operators, and the methods of NumPy's arrays.

They are added here and not in the class, because they need the formulas, which need the class.
"""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from . import operations as op
from .calls import FORMULAS, Function, call, converted, kind_of
from .values import Array, Scalar, Value, is_python, lift, wrap

_COMPARISONS: dict[str, Any] = {
    "lt": np.less,
    "le": np.less_equal,
    "gt": np.greater,
    "ge": np.greater_equal,
    "eq": np.equal,
    "ne": np.not_equal,
}
_ARITHMETIC: dict[str, Any] = {
    "add": np.add,
    "sub": np.subtract,
    "mul": np.multiply,
    "truediv": np.divide,
    "floordiv": np.floor_divide,
    "mod": np.remainder,
    "pow": np.power,
    "matmul": np.matmul,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
    "lshift": np.left_shift,
    "rshift": np.right_shift,
}


def _is_operand(value: Any) -> bool:
    return isinstance(value, Value | int | float | np.generic | np.ndarray | list | tuple)


def _binary(ufunc: np.ufunc, left: Any, right: Any) -> Any:
    if not (_is_operand(left) and _is_operand(right)):
        return NotImplemented
    if not (is_python(left) and is_python(right)):
        for sequence, other in (left, right), (right, left):
            if ufunc is np.multiply and isinstance(sequence, list | tuple) and is_python(other):
                return sequence * operator.index(other)
        return FORMULAS[ufunc](left, right)
    nodes = [lift(left), lift(right)]
    if not ufunc.__name__.startswith("bitwise"):  # in Python, True + True is 2
        nodes = [op.cast(node, "i") if node.kind == "b" else node for node in nodes]
    if ufunc is np.power and nodes[1].value is not None and nodes[1].value < 0:
        nodes[0] = op.cast(nodes[0], "f")
    return wrap(lift(FORMULAS[ufunc](*nodes)), is_python=True)


def _unary(ufunc: np.ufunc, value: Value) -> Any:
    if not value.is_python:
        return FORMULAS[ufunc](value)
    node = value.read()
    number = wrap(op.cast(node, "i") if node.kind == "b" else node)
    return wrap(lift(FORMULAS[ufunc](number)), is_python=True)


def _in_place(ufunc: np.ufunc, array: Array, other: Any) -> Array:
    result = FORMULAS[ufunc](array, other)
    if result.dtype != array.dtype:
        raise TypeError(f"an array of {array.dtype} cannot take {result.dtype} in place")
    array.write(result)
    return array


def _array_ufunc(_: Value, ufunc: np.ufunc, method: str, *args: Any, **options: Any) -> Any:
    # SciPy's ufuncs are known by name, so that hebbd need not import it.
    named = FORMULAS.get(ufunc.__name__) if method == "__call__" else None
    if named and ufunc not in FORMULAS:
        return named(*args, **options)
    return call(ufunc if method == "__call__" else getattr(ufunc, method), *args, **options)


def _array_function(_: Value, function: Function, __: Any, args: Any, options: Any) -> Any:
    return call(function, *args, **options)


def _spread(args: tuple[Any, ...]) -> Any:
    return args[0] if len(args) == 1 else args or None


def _astype(value: Value, dtype: Any, copy: bool = True) -> Any:
    return value if not copy and value.dtype.kind == kind_of(dtype) else converted(value, dtype)


def _clip(value: Value, min: Any = None, max: Any = None, **options: Any) -> Any:
    return call(np.clip, value, min, max, **options)


def _python_round(value: Value, digits: Any = None) -> Any:
    node = lift(call(np.round, value, digits or 0))
    if digits is None:
        return wrap(op.cast(node, "i"), is_python=True)
    return wrap(node, is_python=value.is_python)


def _add_operators() -> None:
    members: dict[str, Any] = {
        "__array_ufunc__": _array_ufunc,
        "__array_function__": _array_function,
        "__divmod__": lambda a, b: (a // b, a % b),
        "__round__": _python_round,
        "T": property(lambda a: call(np.transpose, a)),
        "flat": property(lambda a: call(np.ravel, a)),
        "real": property(lambda a: a),
        "astype": _astype,
        "clip": _clip,
        "fill": lambda a, value: a.write(value),
        "flatten": lambda a, order="C": call(np.ravel, a, order).copy(),
        "reshape": lambda a, *shape, **options: call(np.reshape, a, _spread(shape), **options),
        "sort": lambda a, axis=-1: a.write(call(np.sort, a, axis)),
        "transpose": lambda a, *axes: call(np.transpose, a, _spread(axes)),
    }
    methods = (
        "all any argmax argmin argpartition argsort cumsum diagonal dot max mean min nonzero prod "
        "ravel repeat round searchsorted squeeze std sum swapaxes take trace var"
    )
    for name in methods.split():
        members[name] = _method(call, getattr(np, name))
    unary = {"neg": np.negative, "pos": np.positive, "abs": np.absolute, "invert": np.invert}
    for name, ufunc in unary.items():
        members[f"__{name}__"] = _method(_unary, ufunc)
    for name, function in _COMPARISONS.items():
        members[f"__{name}__"] = _method(_binary, function)
    for name, function in _ARITHMETIC.items():
        members[f"__{name}__"] = _method(_binary, function)
        members[f"__r{name}__"] = _method(lambda f, a, b: _binary(f, b, a), function)
        setattr(Array, f"__i{name}__", _method(_in_place, function))
    for name, member in members.items():
        setattr(Value, name, member)
    Scalar.copy = lambda a: a  # type: ignore[attr-defined]


def _method(how: Function, function: Any) -> Function:
    return lambda *args, **options: how(function, *args, **options)


_add_operators()
