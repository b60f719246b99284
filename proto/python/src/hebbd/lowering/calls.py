"""What happens when the user's code calls NumPy, or uses an operator on a Value.

A call on constants is made by NumPy itself. Any other goes to the function's entry in FORMULAS,
which writes it in the core subset's operations. If there is none and the arguments follow from
parameters alone, NumPy makes the call after all, and those parameters become fixed.
"""

from __future__ import annotations

import operator
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from . import operations as op
from .graph import Refusal, check_width, constant, graph
from .values import Array, Buffer, Scalar, Value, apply, is_python, lift, wrap

Function = Callable[..., Any]

FORMULAS: dict[Any, Function] = {}
# These give views or write to an argument, so they take their formula even for constants.
ALWAYS: set[Any] = set()


def formula(*functions: Any, always: bool = False) -> Callable[[Function], Function]:
    def register(written: Function) -> Function:
        FORMULAS.update(dict.fromkeys(functions, written))
        if always:
            ALWAYS.update(functions)
        return written

    return register


class StandIn:
    """Takes the place of something `real`, which is what NumPy is given."""

    real: Any


def _values(thing: Any) -> Iterator[Value]:
    if isinstance(thing, Value):
        yield thing
    elif isinstance(thing, list | tuple | deque):
        for item in thing:
            yield from _values(item)
    elif isinstance(thing, slice):
        yield from _values((thing.start, thing.stop, thing.step))


def fixed(thing: Any, use: str = "a shape, an axis or a count") -> Any:
    """The same with real numbers and arrays in it."""
    if isinstance(thing, Value):
        value = graph().value_of(lift(thing), use)
        return value.item() if thing.is_python else value
    if isinstance(thing, list | tuple | deque):
        items = [fixed(item, use) for item in thing]
        return tuple(items) if isinstance(thing, tuple) else items
    if isinstance(thing, slice):
        return slice(*fixed((thing.start, thing.stop, thing.step), use))
    return thing.real if isinstance(thing, StandIn) else thing


def adopted(thing: Any) -> Any:
    """The same with an Array for each of NumPy's."""
    if isinstance(thing, np.ndarray) and thing.dtype.kind in "biuf":
        return wrap(constant(thing))
    if type(thing) in (list, tuple):
        return type(thing)(map(adopted, thing))
    if isinstance(thing, tuple) and hasattr(thing, "_make"):
        return thing._make(map(adopted, thing))
    return thing


def kind_of(dtype: Any) -> str:
    found = np.dtype(fixed(dtype))
    if found.kind not in "biuf":
        raise Refusal(f"a compiled rule has no arrays of {found}")
    check_width(found)
    return str(found.kind)


def converted(value: Any, dtype: Any) -> Any:
    return value if dtype is None else apply(partial(op.cast, kind=kind_of(dtype)), value)


def call(function: Any, /, *args: Any, **options: Any) -> Any:
    out = options.pop("out", None)
    if isinstance(function, np.ufunc) and len(args) > function.nin:
        args, out = args[: function.nin], args[function.nin]
    if out is not None:
        out = out[0] if isinstance(out, tuple) else out
        if not isinstance(out, Array):
            raise Refusal("this writes to an array that the rule does not own")
        wanted = options.pop("where", None) if isinstance(function, np.ufunc) else None
        result = call(function, *args, **options)
        out.write(result if wanted is None else call(np.where, wanted, result, out))
        return out
    written = FORMULAS.get(function)
    if written and function in ALWAYS:
        return written(*args, **options)
    values = list(_values((args, list(options.values()))))
    if written and not all(value.read().is_constant and not value.mask for value in values):
        if isinstance(function, np.ufunc):
            dtype = options.pop("dtype", None)
            return converted(written(*args, **options), dtype)
        return written(*args, **options)
    name = getattr(function, "__name__", repr(function))
    if any(value.read().value is None or value.mask for value in values):
        raise Refusal(f"`{name}` cannot be compiled for values that depend on the data")
    return adopted(function(*fixed(args), **{key: fixed(item) for key, item in options.items()}))


def _takes_part(value: Any) -> bool:
    return isinstance(value, Value | int | float | np.generic | np.ndarray | list | tuple)


def _binary(ufunc: np.ufunc, left: Any, right: Any) -> Any:
    if not (_takes_part(left) and _takes_part(right)):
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


def as_array(value: Any) -> Array:
    return value if isinstance(value, Array) else Array(Buffer(lift(value)))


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


def _give_operators() -> None:
    """Here and not in the class, because they need the formulas, which need the class."""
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
_give_operators()
