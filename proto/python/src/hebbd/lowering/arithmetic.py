"""Formulas for the functions of NumPy and `math` that work element by element."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

import numpy as np

from . import operations as op
from .calls import FORMULAS, Function, call, converted, fixed, formula
from .graph import WidenedBool
from .values import Array, Value, apply, lift, parts, wrap

for _name in op.ELEMENTWISE:
    FORMULAS[getattr(np, _name)] = partial(apply, partial(op.elementwise, _name))


def real(x: Any) -> Any:
    return converted(x, float)


@formula(np.where)
def where(condition: Any, *choices: Any) -> Any:
    return apply(op.where, condition, *choices) if choices else call(np.nonzero, condition)


@formula(np.clip)
def _clip(x: Any, a_min: Any = None, a_max: Any = None, min: Any = None, max: Any = None) -> Any:
    low, high = (min if a_min is None else a_min), (max if a_max is None else a_max)
    if low is None:
        return call(np.minimum, x, high)
    if high is None:
        return call(np.maximum, x, low)
    return apply(op.clip, x, low, high)


@formula(np.round, np.around)
def _round(x: Any, decimals: Any = 0) -> Any:
    scale = 10.0 ** fixed(decimals)
    rounded = partial(apply, partial(op.elementwise, "round"))
    return rounded(x) if scale == 1 else rounded(x * scale) / scale


@formula(np.nan_to_num)
def _nan_to_num(
    x: Any, copy: bool = True, nan: Any = 0.0, posinf: Any = None, neginf: Any = None
) -> Any:
    most = float(np.finfo(np.float32).max)
    result = where(x == np.inf, most if posinf is None else posinf, x)
    result = where(x == -np.inf, -most if neginf is None else neginf, result)
    result = where(np.isnan(x), nan, result)
    if not copy and isinstance(x, Array):
        x.write(result)
    return result


@formula(np.isclose)
def _isclose(a: Any, b: Any, rtol: Any = 1e-5, atol: Any = 1e-8) -> Any:
    return (abs(call(np.subtract, a, b)) <= atol + rtol * call(np.abs, b)) | call(np.equal, a, b)


@formula(np.select)
def _select(conditions: Any, choices: Any, default: Any = 0) -> Any:
    for condition, choice in reversed(list(zip(conditions, choices, strict=True))):
        default = where(condition, choice, default)
    return default


@formula(np.interp)
def _interp(x: Any, xp: Any, fp: Any) -> Any:
    x, xp, fp = (wrap(lift(value)) for value in (x, xp, fp))
    shares = call(np.clip, (call(np.expand_dims, x, -1) - xp[:-1]) / (xp[1:] - xp[:-1]), 0, 1)
    return fp[0] + shares @ (fp[1:] - fp[:-1])


def _erf(x: Any) -> Any:
    """Formula 7.1.26 of Abramowitz and Stegun, which is within 1.5e-7."""
    t = 1 / (1 + 0.3275911 * abs(x))
    series = 0.0
    for factor in 1.061405429, -1.453152027, 1.421413741, -0.284496736, 0.254829592:
        series = (series + factor) * t
    return np.sign(x) * (1 - series * np.exp(-x * x))


def _invert(x: Any) -> Any:
    node = parts(x)[0]
    if node.is_widened:
        raise WidenedBool
    if node.kind == "f":
        raise TypeError("~ needs whole numbers or booleans")
    return x == 0 if node.kind == "b" else -1 - x


def _truncate(x: Any) -> Any:
    return np.sign(x) * np.floor(abs(x))


def _log_add_exp(a: Any, b: Any) -> Any:
    return np.maximum(a, b) + np.log1p(np.exp(-abs(a - b)))


_COMPOSED: dict[Any, Function] = {
    np.positive: lambda x: x * 1,
    np.invert: _invert,
    np.logical_not: lambda x: x == 0,
    np.square: lambda x: x * x,
    np.reciprocal: lambda x: 1 / x,
    np.fabs: lambda x: abs(real(x)),
    np.fmax: lambda a, b: where(np.isnan(a), b, where(np.isnan(b), a, np.maximum(a, b))),
    np.fmin: lambda a, b: where(np.isnan(a), b, where(np.isnan(b), a, np.minimum(a, b))),
    np.fmod: lambda a, b: np.sign(a) * (abs(a) % abs(b)),
    np.float_power: lambda a, b: real(a) ** b,
    np.cbrt: lambda x: np.sign(x) * abs(x) ** (1 / 3),
    np.hypot: lambda a, b: np.sqrt(a * a + b * b),
    np.rint: lambda x: _round(real(x)),
    np.trunc: _truncate,
    np.fix: _truncate,
    np.isinf: lambda x: abs(x) == np.inf,
    np.copysign: lambda a, b: where(b < 0, -abs(real(a)), abs(a)),
    np.heaviside: lambda x, at_zero: where(x == 0, at_zero, real(x > 0)),
    np.exp2: lambda x: np.exp(x * math.log(2)),
    np.log2: lambda x: np.log(x) / math.log(2),
    np.log10: lambda x: np.log(x) / math.log(10),
    np.logaddexp: _log_add_exp,
    np.tan: lambda x: np.sin(x) / np.cos(x),
    np.arctan: lambda x: np.arctan2(x, 1.0),
    np.arcsin: lambda x: np.arctan2(x, np.sqrt((1 - x) * (1 + x))),
    np.arccos: lambda x: np.arctan2(np.sqrt((1 - x) * (1 + x)), x),
    np.sinh: lambda x: (np.expm1(x) - np.expm1(-x)) / 2,
    np.cosh: lambda x: (np.exp(x) + np.exp(-x)) / 2,
    np.arcsinh: lambda x: np.sign(x) * np.log1p(abs(x) + x * x / (1 + np.sqrt(x * x + 1))),
    np.arctanh: lambda x: (np.log1p(x) - np.log1p(-x)) / 2,
    np.deg2rad: lambda x: x * (math.pi / 180),
    np.radians: lambda x: x * (math.pi / 180),
    np.rad2deg: lambda x: x * (180 / math.pi),
    np.degrees: lambda x: x * (180 / math.pi),
    "expit": lambda x: 1 / (1 + np.exp(-x)),
    "logit": lambda x: np.log(x / (1 - x)),
    "erf": _erf,
}


def _on_values(written: Function, *args: Any) -> Any:
    return written(*[arg if isinstance(arg, Value) else wrap(lift(arg)) for arg in args])


for _function, _written in _COMPOSED.items():
    FORMULAS[_function] = partial(_on_values, _written)


def _of_math(written: Function, kind: type, *args: Any, **options: Any) -> Any:
    node = lift(converted(written(*args, **options), kind))
    if math.prod(node.shape) != 1:
        raise TypeError("the functions of `math` take single numbers")
    return wrap(op.reshape(node, ()), is_python=True)


def _log(x: Any, base: Any = None) -> Any:
    return call(np.log, x) if base is None else call(np.log, x) / call(np.log, base)


def _math_isclose(a: Any, b: Any, rel_tol: Any = 1e-9, abs_tol: Any = 0.0) -> Any:
    return abs(a - b) <= np.maximum(rel_tol * np.maximum(abs(a), abs(b)), abs_tol)


def _hypot(*sides: Any) -> Any:
    return np.sqrt(sum(side * side for side in sides))


_MATH: dict[str, tuple[Function, type]] = {
    "log": (_log, float),
    "pow": (FORMULAS[np.float_power], float),
    "erf": (_erf, float),
    "hypot": (_hypot, float),
    "fsum": (sum, float),
    "isclose": (_math_isclose, bool),
}
for _names, _kind in (
    ("sqrt exp expm1 log1p log2 log10 sin cos tan sinh cosh tanh fabs fmod copysign", float),
    ("degrees radians asin acos atan atan2 asinh atanh", float),
    ("floor ceil trunc", int),
    ("isnan isinf isfinite", bool),
):
    for _name in _names.split():
        _MATH[_name] = FORMULAS[getattr(np, f"arc{_name[1:]}" if _name[0] == "a" else _name)], _kind
for _name, _entry in _MATH.items():
    FORMULAS[getattr(math, _name)] = partial(_of_math, *_entry)
