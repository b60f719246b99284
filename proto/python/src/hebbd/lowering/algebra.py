"""Formulas for NumPy's sums, products, statistics and sorting."""

from __future__ import annotations

import math
from functools import partial
from typing import Any, NoReturn

import numpy as np

from . import operations as op
from .arithmetic import real, where
from .calls import FORMULAS, as_array, call, converted, fixed, formula
from .graph import CannotLower, Node, constant, graph
from .values import Value, lift, parts, wrap
from .views import UNFIXED_LENGTH, Mask

_LARGEST = {"b": True, "i": 2**31 - 1, "f": math.inf}
_SMALLEST = {"b": False, "i": -(2**31) + 1, "f": -math.inf}
_SQUARINGS = 22


def _value(x: Any) -> Any:
    return x if isinstance(x, Value) else wrap(lift(x))


def _axes(axis: Any, count: int) -> list[int]:
    if axis is None:
        return list(range(count))
    return sorted(range(count)[one] for one in np.atleast_1d(fixed(axis)))


def _filled(node: Node, mask: Mask | None, filling: Any = 0) -> Node:
    """Puts `filling` in each element that the mask leaves out."""
    if not mask:
        return node
    return op.where(mask.aligned(), node, op.cast(constant(filling), node.kind))


def _reduce(name: str, x: Any, axis: Any = None, dtype: Any = None, keepdims: bool = False) -> Any:
    node, mask = parts(converted(x, dtype))
    count = len(node.shape)
    axes = _axes(axis, count)
    kept = tuple(1 if i in axes else length for i, length in enumerate(node.shape))
    skipped = None
    if mask and count + mask.axis in axes:
        extremes = _SMALLEST if name.endswith("max") else _LARGEST
        is_extreme = name.endswith(("max", "min"))
        if is_extreme:
            graph().require(op.reduce("any", mask.node, None), f"an empty array has no {name}")
        node = _filled(node, mask, extremes[node.kind] if is_extreme else name == "all")
        skipped, mask = mask, None
    elif mask and not keepdims:
        mask = Mask(mask.axis + sum(i > count + mask.axis for i in axes), mask.node)
    if len(axes) == count:
        node = op.reduce(name, node, None)
    else:
        for one in reversed(axes):
            node = op.reduce(name, node, one)
    if skipped and name.startswith("arg"):
        if len(axes) > 1:
            raise CannotLower(f"{UNFIXED_LENGTH}, so {name} needs an axis")
        # From an index of the full array to one of the masked array.
        counts = op.running_sum(skipped.node)
        node = op.take(counts, op.flat(node), 0) if node.shape else op.index(counts, (node,))
        node = op.elementwise("subtract", node, constant(1))
    return wrap(op.reshape(node, kept) if keepdims else node, mask)


for _name in "sum", "max", "min", "any", "all", "argmax", "argmin":
    FORMULAS[getattr(np, _name)] = partial(_reduce, _name)
FORMULAS[np.amax], FORMULAS[np.amin] = FORMULAS[np.max], FORMULAS[np.min]
for _ufunc, _name in (np.add, "sum"), (np.maximum, "max"), (np.minimum, "min"):
    FORMULAS[_ufunc.reduce] = partial(_reduce, _name, axis=0)
_sum = partial(_reduce, "sum")


def _count(x: Any, axis: Any) -> Any:
    return math.prod(x.shape[i] for i in _axes(axis, x.ndim))


@formula(np.mean)
def _mean(x: Any, axis: Any = None, dtype: Any = None, keepdims: bool = False) -> Any:
    x = real(x)
    return _sum(x, axis, keepdims=keepdims) / _count(x, axis)


@formula(np.average)
def _average(x: Any, axis: Any = None, weights: Any = None) -> Any:
    if weights is None:
        return _mean(x, axis)
    x, weights = _value(x), _value(weights)
    if weights.ndim == x.ndim:
        return _sum(x * weights, axis) / _sum(weights, axis)
    return call(np.moveaxis, x, axis, -1) @ weights / _sum(weights)


@formula(np.var)
def _var(x: Any, axis: Any = None, ddof: Any = 0, keepdims: bool = False) -> Any:
    x = real(x)
    gaps = x - _mean(x, axis, keepdims=axis is not None)
    return _sum(gaps * gaps, axis, keepdims=keepdims) / (_count(x, axis) - ddof)


formula(np.std)(lambda *args, **options: np.sqrt(_var(*args, **options)))
formula(np.ptp)(lambda *a, **o: _reduce("max", *a, **o) - _reduce("min", *a, **o))
formula(np.count_nonzero)(lambda x, axis=None: _sum(converted(x, bool), axis))
formula(np.allclose)(lambda *args, **options: call(np.isclose, *args, **options).all())
formula(np.trace)(lambda x: _sum(call(np.diagonal, x), -1))


@formula(np.array_equal)
def _array_equal(a: Any, b: Any) -> Any:
    return lift(a).shape == lift(b).shape and _reduce("all", _value(a) == _value(b))


def _along(x: Any, axis: Any) -> Any:
    """Moves the axis to the end. With no axis, flattens the array."""
    return call(np.ravel, x) if axis is None else call(np.moveaxis, x, axis, -1)


def _back(x: Any, axis: Any) -> Any:
    return x if axis is None else call(np.moveaxis, x, -1, axis)


@formula(np.prod)
def _prod(x: Any, axis: Any = None) -> Any:
    return math.prod(call(np.moveaxis, _along(x, axis), -1, 0))


@formula(np.cumsum)
def _cumsum(x: Any, axis: Any = None) -> Any:
    return _back(wrap(op.running_sum(lift(_along(x, axis)))), axis)


@formula(np.linalg.norm)
def _norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    x, ord = real(x), fixed(ord)
    is_vector = len(_axes(axis, x.ndim)) == 1
    if ord in (None, "fro") or (is_vector and ord == 2):
        return np.sqrt(_sum(x * x, axis, keepdims=keepdims))
    if is_vector and ord in (1, math.inf):
        return _reduce("sum" if ord == 1 else "max", abs(x), axis, keepdims=keepdims)
    if is_vector and ord > 0:
        return _sum(abs(x) ** ord, axis, keepdims=keepdims) ** (1 / ord)
    if ord == 2 and x.ndim == 2 and not keepdims:
        return np.sqrt(_spectral_radius(x.T @ x))
    raise CannotLower(f"this norm of order {ord} cannot be compiled")


@formula(np.matmul)
def _matmul(a: Any, b: Any) -> Any:
    (left, left_mask), (right, right_mask) = parts(a), parts(b)
    if len(left.shape) > 2 or len(right.shape) > 2:
        a, b = _value(a), _value(b)
        if b.ndim == 1:
            return _sum(a * b, -1)
        return _sum(a[..., None] * (b if a.ndim == 1 else b[..., None, :, :]), -2)
    inner = [
        left_mask if left_mask and left_mask.axis == -1 else None,
        right_mask if right_mask and right_mask.axis == -len(right.shape) else None,
    ]
    if len({mask and mask.node.number for mask in inner}) > 1:
        raise CannotLower(f"{UNFIXED_LENGTH}, and the other array's length is not the same")
    product = op.matmul(_filled(left, inner[0]), _filled(right, inner[1]))
    if inner[0]:
        return wrap(product)
    if left_mask and right_mask:
        raise CannotLower("both axes of this product have a length that depends on the data")
    return wrap(product, Mask(-len(product.shape), left_mask.node) if left_mask else right_mask)


@formula(np.dot)
def _dot(a: Any, b: Any) -> Any:
    a, b = _value(a), _value(b)
    if not a.ndim or not b.ndim:
        return a * b
    return _matmul(a, b) if b.ndim <= 2 else _tensordot(a, b, (-1, -2))


formula(np.inner)(lambda a, b: _dot(a, call(np.transpose, b)))
formula(np.vdot)(lambda a, b: _matmul(call(np.ravel, a), call(np.ravel, b)))


@formula(np.outer)
def _outer(a: Any, b: Any) -> Any:
    if parts(a)[1] or parts(b)[1]:
        return call(np.ravel, a)[:, None] * call(np.ravel, b)
    return wrap(op.outer(lift(a), lift(b)))


@formula(np.tensordot)
def _tensordot(a: Any, b: Any, axes: Any = 2) -> Any:
    a, b, axes = as_array(a), as_array(b), fixed(axes)
    ours, theirs = (range(-axes, 0), range(axes)) if isinstance(axes, int) else axes
    ours, theirs = np.atleast_1d(ours).tolist(), np.atleast_1d(theirs).tolist()
    count = len(ours)
    a = call(np.moveaxis, a, ours, list(range(-count, 0)))
    b = call(np.moveaxis, b, theirs, list(range(count)))
    size = math.prod(b.shape[:count])
    product = a.reshape(-1, size) @ b.reshape(size, -1)
    return product.reshape(a.shape[: a.ndim - count] + b.shape[count:])


@formula(np.einsum)
def _einsum(subscripts: str, *operands: Any, optimize: Any = False) -> Any:
    inputs, arrow, output = subscripts.replace(" ", "").partition("->")
    terms = inputs.split(",")
    if "." in subscripts or any(len(set(term)) < len(term) for term in terms):
        raise CannotLower("np.einsum cannot be compiled with ... or a letter twice in one term")
    letters = sorted(set(inputs) - {","})
    if not arrow:
        output = "".join(letter for letter in letters if inputs.count(letter) == 1)
    order = [*output, *[letter for letter in letters if letter not in output]]
    factors = []
    for term, operand in zip(terms, operands, strict=True):
        moved = call(np.transpose, operand, [term.index(x) for x in order if x in term])
        factors.append(as_array(moved)[tuple(slice(None) if x in term else None for x in order)])
    product = math.prod(factors[1:], start=factors[0].copy())
    summed = tuple(range(len(output), len(order)))
    return _sum(product, summed) if summed else product


@formula(np.convolve)
def _convolve(a: Any, v: Any, mode: Any = "full") -> Any:
    a, v = sorted((_value(a), _value(v)), key=len, reverse=True)
    count, width = len(a), len(v)
    padded = call(np.pad, a, width - 1)
    full: Any = sum(v[width - 1 - i] * padded[i : i + count + width - 1] for i in range(width))
    length = {"full": len(full), "same": count, "valid": count - width + 1}[mode]
    first = (len(full) - length) // 2
    return full[first : first + length]


def _order(x: Any) -> Any:
    """result[..., i, j] says whether element j is number i in the stable sorted order."""
    places = wrap(constant(np.arange(x.shape[-1])))
    ours, theirs = x[..., None], x[..., None, :]
    is_before = (theirs < ours) | ((theirs == ours) & (places < places[:, None]))
    return _sum(is_before, -1)[..., None, :] == places[:, None]


@formula(np.argsort)
def _argsort(x: Any, axis: Any = -1, kind: Any = None) -> Any:
    return _back(_reduce("argmax", _order(_along(x, axis)), -1), axis)


@formula(np.sort)
def _sort(x: Any, axis: Any = -1, kind: Any = None) -> Any:
    x = _along(x, axis)
    return _back(converted(_sum(where(_order(x), x[..., None, :], 0), -1), x.dtype), axis)


# A fully sorted array is a valid partition.
formula(np.partition)(lambda x, kth, axis=-1: _sort(x, axis))
formula(np.argpartition)(lambda x, kth, axis=-1: _argsort(x, axis))


@formula(np.quantile)
def _quantile(x: Any, q: Any, axis: Any = None) -> Any:
    if lift(q).shape:
        return call(np.array, [_quantile(x, one, axis) for one in q])
    ordered = _sort(real(_along(x, axis)))
    gaps = wrap(constant(np.arange(ordered.shape[-1]))) - q * (ordered.shape[-1] - 1)
    return ordered @ call(np.maximum, 1 - abs(gaps), 0)


formula(np.percentile)(lambda x, q, axis=None: _quantile(x, _value(q) / 100, axis))
formula(np.median)(lambda x, axis=None: _quantile(x, 0.5, axis))


@formula(np.searchsorted)
def _searchsorted(edges: Any, x: Any, side: str = "left") -> Any:
    edges, x = _value(edges), as_array(x)[..., None]
    count = lift(_sum(edges < x if side == "left" else edges <= x, -1))
    count.bounds = None if count.shape else range(len(edges) + 1)
    return wrap(count)


@formula(np.digitize)
def _digitize(x: Any, bins: Any, right: bool = False) -> Any:
    bins = _value(bins)
    if len(bins) > 1:
        graph().require(lift(bins[0] <= bins[-1]), "the bins of np.digitize must be increasing")
    return _searchsorted(bins, x, "left" if right else "right")


def _eliminate(matrix: Any, right: Any) -> Any:
    """Gauss-Jordan elimination, with the largest pivot of each column."""
    size = len(matrix)
    rows = real(call(np.hstack, [matrix, right]))
    for i in range(size):
        best = i + _reduce("argmax", abs(rows[i:, i]))
        pivot = rows[best] / rows[best, i]
        rows[best] = rows[i]
        rows = rows - _outer(rows[:, i], pivot)
        rows[i] = pivot
    return rows[:, size:].copy()


@formula(np.linalg.solve)
def _solve(matrix: Any, right: Any) -> Any:
    right = _value(right)
    return _eliminate(matrix, right.reshape(len(right), -1)).reshape(right.shape)


formula(np.linalg.inv)(lambda matrix: _eliminate(matrix, np.eye(len(matrix))))


@formula(np.linalg.qr)
def _qr(matrix: Any) -> Any:
    """By Householder's reflections, with the signs that LAPACK gives."""
    upper = real(matrix)
    rows, count = len(upper), min(upper.shape)
    basis = call(np.eye, rows)
    for i in range(min(count, rows - 1)):
        normal = upper[i:, i].copy()
        normal[0] += np.copysign(_norm(normal), normal[0])
        normal /= _norm(normal)
        upper[i:] -= 2 * _outer(normal, normal @ upper[i:])
        basis[:, i:] -= 2 * _outer(basis[:, i:] @ normal, normal)
    return basis[:, :count].copy(), call(np.triu, upper[:count])


def _spectral_radius(matrix: Any) -> Any:
    """By Gelfand's formula: the nth root of the norm of the nth power, for a very large n."""
    logarithm = 0.0
    for i in range(_SQUARINGS):
        scale = np.maximum(_reduce("max", abs(matrix)), 1e-30)
        logarithm = logarithm + np.log(scale) / 2**i
        matrix = matrix / scale
        matrix = matrix @ matrix
    return np.exp(logarithm)


class Eigenvalues:
    """Only the largest of their magnitudes can be compiled, which is what scales a reservoir."""

    def __init__(self, matrix: Any, are_magnitudes: bool = False) -> None:
        self._matrix, self._are_magnitudes = real(matrix), are_magnitudes

    def __abs__(self) -> Eigenvalues:
        return Eigenvalues(self._matrix, True)

    def max(self) -> Any:
        if not self._are_magnitudes:
            self._refuse()
        return _spectral_radius(self._matrix)

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise CannotLower("of computed eigenvalues, only max(abs(...)) can be compiled")

    __iter__ = __array__ = _refuse

    def __array_ufunc__(self, ufunc: np.ufunc, *_: Any, **__: Any) -> Any:
        return abs(self) if ufunc is np.absolute else self._refuse()

    def __array_function__(self, function: Any, *_: Any) -> Any:
        return self.max() if function in (np.max, np.amax) else self._refuse()


formula(np.linalg.eigvals, np.linalg.eigvalsh)(Eigenvalues)
formula(np.linalg.eig)(lambda matrix: (Eigenvalues(matrix), Eigenvalues(matrix)))


@formula("softmax")  # SciPy's, like the next
def _softmax(x: Any, axis: Any = None) -> Any:
    powers = np.exp(x - _reduce("max", x, axis, keepdims=True))
    return powers / _sum(powers, axis, keepdims=True)


@formula("logsumexp")
def _logsumexp(x: Any) -> Any:
    return x.max() + np.log(np.exp(x - x.max()).sum())
