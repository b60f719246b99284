"""What the user's code finds in place of NumPy, `math` and some of Python's builtins."""

from __future__ import annotations

import builtins
from collections.abc import Callable
from functools import partial, reduce
from typing import Any, NoReturn

import numpy as np

from . import algebra, arithmetic, operators, shapes  # noqa: F401  (imported for their effects)
from . import operations as op
from .calls import FORMULAS, Substitute, call, converted, fixed, wrap_arrays
from .graph import KINDS, CannotLower
from .ring_buffers import RingBuffer
from .values import Array, Scalar, Value, is_python, lift, wrap


class Library(Substitute):
    """A function of NumPy's, SciPy's or `math`'s that has no side effect."""

    def __init__(self, real: Any) -> None:
        self.real = real

    def __call__(self, *args: Any, **options: Any) -> Any:
        named = FORMULAS.get(self.real.__name__) if self.real not in FORMULAS else None
        if named and any(isinstance(arg, Value) for arg in args):
            return named(*args, **options)
        return call(self.real, *args, **options)

    def __getattr__(self, name: str) -> Any:
        member = getattr(object.__getattribute__(self, "real"), name)
        return Library(member) if callable(member) and name[0] != "_" else member

    def __getitem__(self, key: Any) -> Any:
        return wrap_arrays(self.real[fixed(key)])

    def __eq__(self, other: object) -> bool:
        return bool(self.real == fixed(other))

    def __hash__(self) -> int:
        return hash(self.real)

    def __deepcopy__(self, _: Any) -> Library:
        return self


class NumberType(Library):
    """float, np.int32 or the like."""

    @property
    def dtype(self) -> Any:
        """NumPy reads this attribute when the object is given as a dtype."""
        return np.dtype(self.real)

    def __call__(self, *args: Any, **options: Any) -> Any:
        if not any(isinstance(arg, Value) for arg in args):
            return self.real(*args, **options)
        value = converted(args[0], self.real)
        return value.item() if self.real in KINDS.values() else value

    def __or__(self, other: Any) -> Any:
        return self.real | fixed(other)

    __ror__ = __or__


class Uncompilable:
    """Refuses any use. It replaces things that would run only once, during lowering."""

    def __init__(self, reason: str) -> None:
        self._reason = reason

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise CannotLower(self._reason)

    __call__ = __getitem__ = __setitem__ = __iter__ = __len__ = __bool__ = __enter__ = _refuse
    __add__ = __radd__ = __mul__ = __rmul__ = __matmul__ = __rmatmul__ = __eq__ = _refuse
    __hash__ = object.__hash__

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        self._refuse()


def _as_array(items: Any) -> Any:
    return items.in_order() if isinstance(items, RingBuffer) else items


def _min_or_max(name: str, *args: Any, **options: Any) -> Any:
    args = tuple(map(_as_array, args))
    if len(args) == 1 and not options and isinstance(args[0], Array | algebra.Eigenvalues):
        return getattr(args[0], name)()
    items = list(args[0] if len(args) == 1 else args)
    if options.get("key") and items:
        keys = [options["key"](item) for item in items]
        if not any(isinstance(key, Scalar) for key in keys):
            return items[getattr(builtins, name)(range(len(items)), key=keys.__getitem__)]
        best = call(np.argmax if name == "max" else np.argmin, keys).item()
        return best if isinstance(args[0], range) and args[0] == range(len(items)) else items[best]
    if not any(isinstance(item, Scalar) for item in items):
        return getattr(builtins, name)(items, **options)
    node = lift(reduce(FORMULAS[np.maximum if name == "max" else np.minimum], items))
    return wrap(node, is_python=all(map(is_python, items)))


def _sum(items: Any, start: Any = 0) -> Any:
    items = _as_array(items)
    if isinstance(items, Array):
        return start + items.sum(axis=0)
    return sum(items, start)


def _any_or_all(name: str, items: Any) -> Any:
    if isinstance(items, Array):
        return getattr(items, name)().item()
    # Every item is worked out, even after one has settled the answer.
    flags = [converted(item, bool) if isinstance(item, Value) else bool(item) for item in items]
    return wrap(op.reduce(name, lift(flags), None), is_python=True)


def _len(items: Any) -> Any:
    if isinstance(items, RingBuffer):
        return items.length()
    return items.shape[0] if isinstance(items, Array) else len(items)


def _sorted(items: Any, *, key: Any = None, reverse: bool = False) -> list[Any]:
    items = list(items)
    if key or not any(isinstance(item, Scalar) for item in items):
        return sorted(items, key=key, reverse=reverse)
    return list(call(np.sort, items))[:: -1 if reverse else 1]


def _isinstance(thing: Any, types: Any) -> bool:
    if isinstance(thing, Array):
        thing = np.empty(0)
    elif isinstance(thing, Scalar):
        thing = KINDS[thing.node.kind]() if thing.is_python else thing.dtype.type()
    return isinstance(thing, fixed(types))


def _type(*args: Any) -> Any:
    if isinstance(args[0], Value):
        raise CannotLower("a computed value has no type to ask for; use isinstance")
    found = type(*args)
    return NumberType(found) if found in KINDS.values() else found


_REPLACED: dict[str, Callable[..., Any]] = {
    "float": NumberType(float),
    "int": NumberType(int),
    "bool": NumberType(bool),
    "max": partial(_min_or_max, "max"),
    "min": partial(_min_or_max, "min"),
    "any": partial(_any_or_all, "any"),
    "all": partial(_any_or_all, "all"),
    "sum": _sum,
    "len": _len,
    "sorted": _sorted,
    "isinstance": _isinstance,
    "type": _type,
}
_WITH_EFFECTS = "print open input exec eval breakpoint globals locals id exit quit"

BUILTINS: dict[str, Any] = vars(builtins) | _REPLACED
for _name in _WITH_EFFECTS.split():
    BUILTINS[_name] = Uncompilable(
        f"`{_name}` has a side effect, which a compiled rule cannot have"
    )
