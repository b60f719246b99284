"""What happens when the user's code calls NumPy.

A call on constants is made by NumPy itself. Any other goes to the function's entry in FORMULAS,
which writes it in the core subset's operations. If there is none and the arguments follow from
parameters alone, NumPy makes the call after all, and those parameters become fixed.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from . import operations as op
from .graph import CannotLower, check_width, constant, graph
from .values import Array, Buffer, Value, apply, lift, wrap

Function = Callable[..., Any]

FORMULAS: dict[Any, Function] = {}
# These return views or write to an argument, so their formula is used even for constants.
ALWAYS: set[Any] = set()


def formula(*functions: Any, always: bool = False) -> Callable[[Function], Function]:
    def register(written: Function) -> Function:
        FORMULAS.update(dict.fromkeys(functions, written))
        if always:
            ALWAYS.update(functions)
        return written

    return register


class Substitute:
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
    """Replaces each Value in it with the real number or array, which must be known by now."""
    if isinstance(thing, Value):
        value = graph().value_of(lift(thing), use)
        return value.item() if thing.is_python else value
    if isinstance(thing, list | tuple | deque):
        items = [fixed(item, use) for item in thing]
        return tuple(items) if isinstance(thing, tuple) else items
    if isinstance(thing, slice):
        return slice(*fixed((thing.start, thing.stop, thing.step), use))
    return thing.real if isinstance(thing, Substitute) else thing


def wrap_arrays(thing: Any) -> Any:
    """Replaces each NumPy array in it with a constant Array."""
    if isinstance(thing, np.ndarray) and thing.dtype.kind in "biuf":
        return wrap(constant(thing))
    if type(thing) in (list, tuple):
        return type(thing)(map(wrap_arrays, thing))
    if isinstance(thing, tuple) and hasattr(thing, "_make"):
        return thing._make(map(wrap_arrays, thing))
    return thing


def kind_of(dtype: Any) -> str:
    found = np.dtype(fixed(dtype))
    if found.kind not in "biuf":
        raise CannotLower(f"a compiled rule has no arrays of {found}")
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
            raise CannotLower("this writes to an array that the rule does not own")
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
        raise CannotLower(f"`{name}` cannot be compiled for values that depend on the data")
    return wrap_arrays(
        function(*fixed(args), **{key: fixed(item) for key, item in options.items()})
    )


def as_array(value: Any) -> Array:
    return value if isinstance(value, Array) else Array(Buffer(lift(value)))
