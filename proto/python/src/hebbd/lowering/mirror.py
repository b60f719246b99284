"""A copy of the user's program, in which NumPy and the builtins are replaced.

The user's own classes, functions and data are never touched. Whatever exists before a trial begins
is shared by all trials in Python, so our copy of it refuses to change.
"""

from __future__ import annotations

import collections
import enum
import functools
import importlib
import inspect
import random
import sys
from abc import ABCMeta
from collections.abc import Callable
from functools import cached_property, partial
from types import (
    CellType,
    FunctionType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any, NoReturn, cast

import numpy as np

from .bytecode import first_fault
from .calls import Substitute
from .control import join
from .generator import Generator, PythonRandom, RandomModule
from .graph import USER_SCOPE, CannotLower, constant, graph
from .heap import Locals, UserClass, names_in, tuple_like
from .ring_buffers import DequeType
from .shapes import Concatenator, vectorize
from .statements import HELPERS, translate
from .substitutes import BUILTINS, Library, NumberType, Uncompilable
from .values import NUMBERS, Array, Buffer

# Parts of Python that compute and do nothing else.
_PURE = {"abc", "builtins", "collections", "contextlib", "copy", "dataclasses", "enum", "functools"}
_PURE |= {"itertools", "numbers", "operator", "types", "typing", "__future__"}
_NUMERIC = {"numpy", "math", "scipy"}
_FILES = ("save", "load", "fromfile", "genfromtxt", "memmap", "seterr", "set_printoptions")
_IMMUTABLE = (*NUMBERS, complex, str, bytes, slice, range, frozenset, enum.Enum, np.dtype)
_SHARED = "all trials share this, so a compiled rule cannot change it; keep it in `self`"
_CALLS_MAX = 40


def _refuse_change(*_: Any, **__: Any) -> NoReturn:
    raise CannotLower(_SHARED)


class _FrozenList(list[Any]):
    append = extend = insert = pop = remove = clear = sort = reverse = _refuse_change
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse_change

    def __reduce_ex__(self, _: Any) -> Any:
        return list, (list(self),)


class _FrozenDict(dict[Any, Any]):
    update = setdefault = pop = popitem = clear = _refuse_change
    __setitem__ = __delitem__ = __ior__ = _refuse_change

    def __reduce_ex__(self, _: Any) -> Any:
        return dict, (dict(self),)


class _Class(UserClass, ABCMeta):
    def __setattr__(cls, name: str, value: Any) -> None:
        if not name.startswith(("_abc", "__")):
            _refuse_change()
        super().__setattr__(name, value)


class _Module(Substitute):
    def __init__(self, real: ModuleType, mirror: Mirror) -> None:
        self.__dict__.update(real=real, _mirror=mirror)

    def __getattr__(self, name: str) -> Any:
        if self.real is np and name == "random":
            return RandomModule()
        member = self.__dict__[name] = self._mirror(getattr(self.real, name))
        return member

    __setattr__ = _refuse_change


class _Function:
    """One of the user's functions. Its branches are merged when each call returns."""

    def __init__(self, original: FunctionType, mirror: Mirror) -> None:
        self._original, self._mirror = original, mirror
        self.__name__ = original.__name__
        self._depth = 0

    def __get__(self, instance: Any, _: Any = None) -> Any:
        return self if instance is None else MethodType(self, instance)

    def __deepcopy__(self, _: Any) -> _Function:
        return self

    @cached_property
    def _copy(self) -> Any:
        original, mirror = self._original, self._mirror
        code = original.__code__
        if fault := first_fault(code):
            raise CannotLower(fault[0], (code.co_filename, fault[1]))
        scope = BUILTINS | HELPERS | {"__import__": mirror.import_module}
        if original.__module__ != "hebbd.rules.base":
            scope[USER_SCOPE] = True
        for name in names_in(code) - {*code.co_varnames, *code.co_cellvars}:
            if name in original.__globals__ and name != "__builtins__":
                scope[name] = mirror(original.__globals__[name])
        cells = tuple(CellType(mirror(cell.cell_contents)) for cell in original.__closure__ or ())
        copy = FunctionType(
            code, {"__builtins__": scope}, code.co_name, mirror(original.__defaults__), cells
        )
        copy.__kwdefaults__ = {k: mirror(v) for k, v in (original.__kwdefaults__ or {}).items()}
        return copy

    @cached_property
    def _run(self) -> Any:
        copy = self._copy
        code, body = copy.__code__, translate(copy.__code__)
        if body is None:
            return copy
        signature = inspect.signature(copy)
        outer = copy.__globals__["__builtins__"]
        for name, cell in zip(code.co_freevars, copy.__closure__ or (), strict=True):
            outer[name] = cell.cell_contents

        def run(*args: Any, **options: Any) -> Any:
            bound = signature.bind(*args, **options)
            bound.apply_defaults()
            scope = Locals(bound.arguments, __builtins__=outer)
            if "__class__" in code.co_freevars:
                scope["super"] = lambda *given: super(*given or (outer["__class__"], args[0]))
            jump = body(scope)
            return jump[1] if jump else None

        return run

    def __call__(self, *args: Any, **options: Any) -> Any:
        if inspect.isgeneratorfunction(self._original):
            return self._copy(*args, **options)
        if self._depth > _CALLS_MAX:
            raise CannotLower(
                "the depth of this recursion depends on the data; use `for` over a fixed range"
            )
        self._depth += 1
        try:
            return join(lambda: self._run(*args, **options), *args, *options.values())
        finally:
            self._depth -= 1


class Mirror:
    """Call it with any object of the user's, to get our copy of that object."""

    def __init__(self, rule: type, on_read: Callable[[Any, str], None]) -> None:
        self._own_packages = {"hebbd", "__main__", rule.__module__.partition(".")[0]}
        self._on_read = on_read  # before an attribute of one of the user's objects is read
        self._copies: dict[int, tuple[Any, Any]] = {}

    def __call__(self, thing: Any) -> Any:
        if thing is None or thing is Ellipsis or isinstance(thing, _IMMUTABLE):
            return thing
        if id(thing) not in self._copies:
            self._keep(thing, self._copy(thing))
        return self._copies[id(thing)][1]

    def _keep(self, thing: Any, copy: Any) -> Any:
        self._copies[id(thing)] = thing, copy
        graph().shared[id(copy)] = copy
        return copy

    def import_module(self, name: str, _: Any, __: Any, names: Any, level: int) -> Any:
        if level:
            raise CannotLower("move this import to the top of the file")
        module = importlib.import_module(name)
        return self(module if names else sys.modules[name.partition(".")[0]])

    def _is_users(self, module_name: str) -> bool:
        package = module_name.partition(".")[0]
        file = getattr(sys.modules.get(module_name), "__file__", None) or ""
        is_installed = package in sys.stdlib_module_names or "-packages" in file
        return package in self._own_packages or not is_installed

    def _copy(self, thing: Any) -> Any:
        if isinstance(thing, np.ndarray) and thing.dtype.kind in "biuf":
            return Array(Buffer(constant(thing), is_shared=True)) if thing.ndim else thing[()]
        if isinstance(thing, tuple):
            return tuple_like(thing, map(self, thing))
        if type(thing) is list:
            copy = self._keep(thing, _FrozenList())
            list.extend(copy, map(self, thing))
            return copy
        if type(thing) is dict:
            copy = self._keep(thing, _FrozenDict())
            dict.update(copy, {key: self(item) for key, item in thing.items()})
            return copy
        if type(thing) is set:
            return frozenset(thing)
        if isinstance(thing, staticmethod | classmethod):
            return type(thing)(self(thing.__func__))
        if isinstance(thing, property):
            return property(self(thing.fget), self(thing.fset))
        if isinstance(thing, partial):
            return partial(self(thing.func), *self(thing.args), **self(thing.keywords))
        if isinstance(thing, MethodType) and self._is_users(thing.__func__.__module__):
            return MethodType(self(thing.__func__), self(thing.__self__))
        if isinstance(thing, functools._lru_cache_wrapper):
            return self(thing.__wrapped__)
        return self._copy_by_origin(thing)

    def _copy_by_origin(self, thing: Any) -> Any:
        if thing is collections:
            return _Module(thing, self)
        if thing is collections.deque:
            return DequeType()
        if thing is np.vectorize:
            return vectorize
        if thing is random:
            return PythonRandom()
        if thing is np.random:
            return RandomModule()
        if thing is np.r_ or thing is np.c_:
            return Concatenator(thing)
        if isinstance(thing, np.random.Generator | np.random.RandomState):
            return Generator()  # the original is shared by all trials, so use the trial's own
        is_named = isinstance(thing, type) or inspect.isroutine(thing)
        origin = getattr(thing, "__module__", None) if is_named else type(thing).__module__
        origin = thing.__name__ if isinstance(thing, ModuleType) else origin or ""
        package = origin.partition(".")[0].lstrip("_") if origin != "__main__" else origin
        name = getattr(thing, "__name__", type(thing).__name__)
        if isinstance(
            getattr(thing, "__self__", None), np.random.RandomState | np.random.Generator
        ):
            return getattr(RandomModule(), name)
        if origin.startswith("numpy.random") and not isinstance(thing, type):
            return getattr(RandomModule(), name)
        if package in _NUMERIC:
            return self._numeric(thing, name)
        is_data = not is_named and not isinstance(thing, ModuleType)
        if package in _PURE and not (is_data and package in ("builtins", "collections")):
            if isinstance(thing, SimpleNamespace):
                return self._instance(thing, self(_Namespace))
            return BUILTINS.get(name, thing) if origin == "builtins" and is_named else thing
        if not origin or package in _PURE or not self._is_users(origin):
            return Uncompilable(f"`{name}` of {package or 'Python'} cannot be compiled")
        if isinstance(thing, ModuleType):
            return _Module(thing, self)
        if isinstance(thing, FunctionType):
            return _Function(thing, self)
        if isinstance(thing, type):
            return self._class(thing)
        return self._instance(thing, self(type(thing)))

    def _numeric(self, thing: Any, name: str) -> Any:
        if isinstance(thing, ModuleType):
            return _Module(thing, self)
        if isinstance(thing, type) and issubclass(thing, np.number | np.bool_):
            return NumberType(thing)
        if any(thing is indexer for indexer in (np.mgrid, np.ogrid, np.s_)):
            return Library(thing)
        if name.startswith(_FILES) or not callable(thing):
            return Uncompilable(f"`{name}` cannot be compiled")
        return Library(thing)

    def _instance(self, thing: Any, copied_class: Any) -> Any:
        if not isinstance(copied_class, UserClass) or not hasattr(thing, "__dict__"):
            return Uncompilable(f"this {type(thing).__name__} cannot be compiled")
        copy = self._keep(thing, object.__new__(cast(type, copied_class)))
        vars(copy).update({name: self(item) for name, item in vars(thing).items()})
        return copy

    def _class(self, original: type) -> Any:
        if issubclass(original, tuple | enum.Enum | BaseException):
            return original
        bases = tuple(self(base) for base in original.__bases__ if base is not object)
        if not all(isinstance(base, UserClass) or base.__class__ is ABCMeta for base in bases):
            return Uncompilable(f"the base class of {original.__name__} cannot be compiled")
        copy = self._keep(original, self.new_class(original.__name__, bases, {}))
        for name, member in vars(original).items():
            if name in ("__dataclass_fields__", "__dataclass_params__", "__match_args__"):
                type.__setattr__(copy, name, member)
            elif isinstance(member, cached_property):
                type.__setattr__(copy, name, again := cached_property(self(member.func)))
                again.__set_name__(copy, name)
            elif name.startswith(("__", "_abc")) and not isinstance(member, FunctionType):
                continue
            elif not isinstance(member, MemberDescriptorType):
                type.__setattr__(copy, name, self(member))
        return copy

    def new_class(self, name: str, bases: tuple[type, ...], members: dict[str, Any]) -> type:
        def get(instance: Any, attribute: str) -> Any:
            self._on_read(instance, attribute)
            return object.__getattribute__(instance, attribute)

        def put(instance: Any, attribute: str, value: Any) -> None:
            if id(instance) in graph().shared:
                _refuse_change()
            object.__setattr__(instance, attribute, value)

        if not any(isinstance(base, UserClass) for base in bases):
            members = members | {"__getattribute__": get, "__setattr__": put}
        return _Class(name, bases, members)


class _Namespace:
    """What a SimpleNamespace that all trials share is copied into."""
