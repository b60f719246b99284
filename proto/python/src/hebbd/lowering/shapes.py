"""Formulas for the functions of NumPy that make, join and rearrange arrays."""

from __future__ import annotations

import operator
from functools import partial
from typing import Any

import numpy as np

from . import operations as op
from .calls import (
    ALWAYS,
    FORMULAS,
    Function,
    Substitute,
    as_array,
    call,
    converted,
    fixed,
    formula,
    kind_of,
)
from .graph import KINDS, CannotLower, Node, Shape, constant, graph
from .values import Array, Buffer, Value, apply, lift, parts, wrap
from .views import Mask, Pick


def shape_of(size: Any) -> Shape:
    size = fixed(size)
    return tuple(map(operator.index, size)) if np.ndim(size) else (operator.index(size),)


def _rearrange(function: Function, array: Any, *args: Any, **options: Any) -> Any:
    args, options = fixed(args), {key: fixed(item) for key, item in options.items()}
    return as_array(array).rearranged(lambda numbers: function(numbers, *args, **options))


for _name in [
    "reshape",
    "squeeze",
    "expand_dims",
    "swapaxes",
    "moveaxis",
    "flip",
    "fliplr",
    "flipud",
    "rot90",
    "roll",
    "tile",
    "repeat",
    "delete",
    "resize",
    "diagonal",
    "split",
    "array_split",
    "hsplit",
    "vsplit",
    "atleast_1d",
    "atleast_2d",
]:
    formula(getattr(np, _name), always=True)(partial(_rearrange, getattr(np, _name)))


@formula(np.transpose, always=True)
def _transpose(array: Any, axes: Any = None) -> Any:
    if not isinstance(array, Array) or not array.mask:
        return _rearrange(np.transpose, array, axes)
    axes = [axis % array.ndim for axis in fixed(axes) or reversed(range(array.ndim))]
    numbers = op.element_numbers(array.full_shape).transpose(axes)
    mask = Mask(axes.index(array.mask.axis % array.ndim) - array.ndim, array.mask.node)
    return Array(array.buffer, (*array.steps, Pick(numbers)), numbers.shape, mask)


@formula(np.ravel, always=True)
def _ravel(array: Any, order: str = "C") -> Any:
    node, mask = parts(array)
    if not mask:
        return _rearrange(np.ravel, array, order)
    return wrap(op.flat(node), Mask(-1, op.flat(op.broadcast_to(mask.aligned(), node.shape))))


@formula(np.broadcast_to)
def _broadcast_to(array: Any, shape: Any) -> Any:
    return wrap(op.broadcast_to(lift(array), shape_of(shape)))


@formula(np.array, np.copy)
def _array(items: Any, dtype: Any = None, copy: bool = True, ndmin: int = 0) -> Any:
    node, mask = parts(converted(items, dtype))
    return wrap(op.reshape(node, (1,) * (ndmin - len(node.shape)) + node.shape), mask)


@formula(np.asarray, np.asanyarray, np.ascontiguousarray, always=True)
def _asarray(items: Any, dtype: Any = None) -> Any:
    if isinstance(items, Array) and (dtype is None or kind_of(dtype) == items.dtype.kind):
        return items
    return call(np.array, items, dtype)


@formula(np.fromiter, always=True)
def _fromiter(items: Any, dtype: Any) -> Any:
    return call(np.array, list(items), dtype)


@formula(np.full)
def _full(shape: Any, fill_value: Any, dtype: Any = None) -> Any:
    return _broadcast_to(converted(fill_value, dtype), shape)


@formula(np.full_like)
def _full_like(array: Any, fill_value: Any, dtype: Any = None, shape: Any = None) -> Any:
    node, mask = parts(array)
    filling = op.cast(lift(fill_value), node.kind if dtype is None else kind_of(dtype))
    if shape is not None:
        return _broadcast_to(filling, shape)
    return wrap(op.broadcast_to(filling, node.shape), mask)


formula(np.zeros_like, np.empty_like, always=True)(lambda a, *r, **o: _full_like(a, 0, *r, **o))
formula(np.ones_like)(lambda array, *rest, **options: _full_like(array, 1, *rest, **options))
formula(np.empty, always=True)(partial(call, np.zeros))
formula(np.shape)(lambda array: wrap(*parts(array)).shape)
formula(np.ndim)(lambda array: wrap(*parts(array)).ndim)
formula(np.size)(lambda array: wrap(*parts(array)).size)
formula(np.isscalar, always=True)(lambda x: np.isscalar(x) or (isinstance(x, Value) and not x.ndim))


@formula(np.linspace)
def _linspace(start: Any, stop: Any, num: Any = 50, endpoint: bool = True) -> Any:
    if lift(start).shape or lift(stop).shape:
        raise CannotLower("the ends of a computed linspace must be single numbers")
    return start + (stop - start) * wrap(constant(np.linspace(0, 1, fixed(num), endpoint)))


@formula(np.concatenate)
def _concatenate(arrays: Any, axis: Any = 0, dtype: Any = None) -> Any:
    nodes = [lift(array) for array in arrays]
    if axis is None:
        nodes, axis = [op.flat(node) for node in nodes], 0
    return converted(wrap(op.concatenate(nodes, fixed(axis))), dtype)


def _at_least(count: int, array: Any) -> Node:
    node = lift(array)
    return op.reshape(node, (1,) * (count - len(node.shape)) + node.shape)


@formula(np.hstack)
def _hstack(arrays: Any) -> Any:
    nodes = [_at_least(1, array) for array in arrays]
    return _concatenate(nodes, 0 if len(nodes[0].shape) == 1 else 1)


@formula(np.vstack)
def _vstack(arrays: Any) -> Any:
    return _concatenate([_at_least(2, array) for array in arrays])


@formula(np.column_stack)
def _column_stack(arrays: Any) -> Any:
    nodes = [_at_least(1, array) for array in arrays]
    return _concatenate([op.reshape(node, (*node.shape, 1)[:2]) for node in nodes], 1)


@formula(np.stack)
def _stack(arrays: Any, axis: Any = 0) -> Any:
    return _rearrange(np.moveaxis, op.stack([lift(array) for array in arrays]), 0, axis).copy()


@formula(np.append)
def _append(array: Any, values: Any, axis: Any = None) -> Any:
    return _concatenate([array, values], axis)


class Concatenator(Substitute):
    """np.r_ or np.c_."""

    def __init__(self, real: Any) -> None:
        self.real = real

    def __getitem__(self, key: Any) -> Any:
        items = key if isinstance(key, tuple) else (key,)
        arrays = [np.r_[fixed(item)] if isinstance(item, slice) else item for item in items]
        return (
            _concatenate([_at_least(1, a) for a in arrays])
            if self.real is np.r_
            else _column_stack(arrays)
        )


def _with_filling(array: Any, filling: Any, move: Function) -> Any:
    """Mixes two arrays. `move` arranges the indices of their elements as NumPy would the values."""
    node, extra = lift(array), lift(filling)
    own = op.element_numbers(node.shape)
    numbers = move(own, own.size + op.element_numbers(extra.shape))
    pool = op.concatenate([op.flat(node), op.flat(op.cast(extra, node.kind))], 0)
    return wrap(op.gather(pool, numbers))


@formula(np.insert)
def _insert(array: Any, at: Any, values: Any, axis: Any = None) -> Any:
    return _with_filling(array, values, lambda own, new: np.insert(own, fixed(at), new, axis))


@formula(np.pad)
def _pad(array: Any, pad_width: Any, mode: Any = "constant", constant_values: Any = 0) -> Any:
    widths = fixed(pad_width)
    if mode == "constant":
        return _with_filling(
            array, constant_values, lambda own, new: np.pad(own, widths, constant_values=new)
        )
    if mode not in ("edge", "wrap", "reflect", "symmetric"):
        raise CannotLower(f"np.pad cannot be compiled with the mode {mode!r}")
    return _rearrange(np.pad, array, widths, mode)


def _keep(array: Any, wanted: Any) -> Any:
    node = lift(array)
    return wrap(op.where(constant(wanted), node, op.cast(constant(0), node.kind)))


@formula(np.diag)
def _diag(array: Any, k: Any = 0) -> Any:
    shape = lift(array).shape
    if len(shape) != 1:
        return _rearrange(np.diag, array, k)
    if fixed(k) == 0:
        return _keep(array, np.eye(shape[0], dtype=bool))
    return _with_filling(array, 0, lambda own, new: np.diag(own - new, fixed(k)) + new)


for _function in np.triu, np.tril:
    FORMULAS[_function] = lambda array, k=0, function=_function: _keep(
        array, function(np.ones(lift(array).shape, bool), fixed(k))
    )


@formula(np.fill_diagonal, always=True)
def _fill_diagonal(array: Array, val: Any) -> None:
    if array.ndim == 2 and not lift(val).shape:
        array[wrap(constant(np.eye(*array.full_shape, dtype=bool)))] = val
    else:
        array[(range(min(array.full_shape)),) * array.ndim] = val


@formula(np.copyto, always=True)
def _copyto(destination: Array, source: Any, where: Any = None) -> None:
    destination.write(source if where is None else apply(op.where, where, source, destination))


@formula(np.putmask, always=True)
def _putmask(array: Array, mask: Any, values: Any) -> None:
    _copyto(array, values, mask)


def _at(ufunc: np.ufunc, array: Array, indices: Any, values: Any) -> None:
    keys = [lift(key) for key in (indices if isinstance(indices, tuple) else (indices,))]
    common = np.broadcast_shapes(*[key.shape for key in keys])
    lists = [Array(Buffer(op.broadcast_to(key, common))) for key in keys]
    spread = Array(Buffer(op.broadcast_to(lift(values), common + array.full_shape[len(keys) :])))
    for place in np.ndindex(*common):
        key = tuple(indices[place] for indices in lists)
        array[key] = call(ufunc, array[key], spread[place])


def _outer(ufunc: np.ufunc, left: Any, right: Any) -> Any:
    first, second = lift(left), lift(right)
    return FORMULAS[ufunc](op.reshape(first, first.shape + (1,) * len(second.shape)), second)


for _ufunc in np.add, np.subtract, np.multiply, np.maximum, np.minimum, np.equal, np.logical_and:
    FORMULAS[_ufunc.outer] = partial(_outer, _ufunc)
    FORMULAS[_ufunc.at] = partial(_at, _ufunc)
    ALWAYS.add(_ufunc.at)


@formula(np.take)
def _take(array: Any, indices: Any, axis: Any = None) -> Any:
    if axis is None:
        return _ravel(array)[indices]
    array = as_array(array)
    return array[(slice(None),) * (fixed(axis) % array.ndim) + (indices,)]


@formula(np.nonzero)
def _nonzero(array: Any) -> tuple[Any, ...]:
    flags = op.cast(lift(array), "b")
    places = np.indices(flags.shape).reshape(len(flags.shape), -1)
    return tuple(wrap(constant(along), Mask(-1, op.flat(flags))) for along in places)


formula(np.flatnonzero)(lambda array: _nonzero(op.flat(lift(array)))[0])


@formula(np.unravel_index)
def _unravel_index(index: Any, shape: Any) -> tuple[Any, ...]:
    found = []
    for length in reversed(shape_of(shape)):
        found.append(index % length)
        index = index // length
    return tuple(reversed(found))


@formula(np.isin)
def _isin(element: Any, test_elements: Any) -> Any:
    matches = call(np.expand_dims, element, -1) == call(np.ravel, test_elements)
    return call(np.any, matches, -1)


@formula(np.diff)
def _diff(array: Any, n: Any = 1, axis: Any = -1, prepend: Any = None, append: Any = None) -> Any:
    def moved(part: Any) -> Any:
        if lift(part).shape:
            return call(np.moveaxis, part, axis, 0)
        return _broadcast_to(part, (1, *moved(array).shape[1:]))

    array = _concatenate([moved(part) for part in (prepend, array, append) if part is not None])
    for _ in range(n):
        array = array[1:] != array[:-1] if array.dtype == bool else array[1:] - array[:-1]
    return call(np.moveaxis, array, 0, axis)


@formula(np.apply_along_axis, always=True)
def _apply_along_axis(function: Function, axis: Any, array: Any, *args: Any) -> Any:
    rows = call(np.moveaxis, array, axis, -1)
    results = call(np.array, [function(rows[at], *args) for at in np.ndindex(*rows.shape[:-1])])
    results = results.reshape(rows.shape[:-1] + results.shape[1:])
    added = range(rows.ndim - 1, results.ndim)
    return call(np.moveaxis, results, added, [axis % rows.ndim + i for i in range(len(added))])


def vectorize(function: Function, otypes: Any = None) -> Function:
    def vectorized(*args: Any) -> Any:
        shape = np.broadcast_shapes(*[lift(arg).shape for arg in args])
        columns = [_ravel(_broadcast_to(arg, shape)) for arg in args]
        results = [function(*items) for items in zip(*columns, strict=True)]
        dtype = otypes[0] if otypes else KINDS[lift(results[0]).kind]
        return call(np.array, results, dtype).reshape(shape)

    return vectorized


@formula(np.bincount)
def _bincount(values: Any, weights: Any = None, minlength: Any = 0) -> Any:
    values, count = wrap(*parts(values)), fixed(minlength)
    if not count:
        raise CannotLower("np.bincount needs a `minlength` that no value reaches")
    graph().require(lift((values < count).all()), "a value of np.bincount reached `minlength`")
    is_equal = values[:, None] == wrap(constant(np.arange(count)))
    return (is_equal if weights is None else is_equal * as_array(weights)[:, None]).sum(0)
