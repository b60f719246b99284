"""Writes a constant as an expression of the core subset.

A rule's text is limited in length, and a matrix of 200 by 200 numbers would fill it. But most large
constants are masks, kernels or indices with a simple pattern, from which the daemon rebuilds them.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .graph import KINDS

_WRITTEN_OUT_MAX = 256  # numbers; a matrix that is no larger is easier to read in full


def _numbers(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(_numbers, value))}]"
    if isinstance(value, float) and not math.isfinite(value):
        return str(value).replace("inf", "np.inf").replace("nan", "np.nan")
    return repr(value)


def _by_name(array: NDArray[Any]) -> str | None:
    """For an array that one function of NumPy makes."""
    kind, size = array.dtype.kind, len(array)
    shape = size if array.ndim == 1 else array.shape
    type_name = KINDS[kind].__name__
    if not array.any():
        return f"np.zeros({shape})" if kind == "f" else f"np.zeros({shape}, dtype={type_name})"
    first = array.flat[0].item()
    if (array == first).all():
        return f"np.full({shape}, {_numbers(first)})"
    if kind == "i" and np.array_equal(array, np.arange(array.size)):
        return f"np.arange({shape})"
    if array.shape == (size, size) and np.array_equal(array, np.eye(size) * first):
        eye = f"np.eye({size})" + ("" if kind == "f" else f".astype({type_name})")
        return eye if first == 1 else f"({eye} * {_numbers(first)})"
    return None


def _by_diagonals(matrix: NDArray[Any]) -> str | None:
    """For one that is the same along each diagonal, such as a triangle or `1 - np.eye(n)`."""
    if matrix.ndim != 2 or not np.array_equal(matrix[1:, 1:], matrix[:-1, :-1]):
        return None
    rows, columns = matrix.shape
    diagonals = np.concatenate([matrix[:0:-1, 0], matrix[0]])
    return f"{literal(diagonals)}[np.arange({columns}) + np.arange({rows})[::-1, None]]"


def _by_sum(matrix: NDArray[Any]) -> str | None:
    """For a column plus a row, as are the indices that shift or cut another matrix."""
    if matrix.ndim != 2 or matrix.dtype.kind != "i":
        return None
    column, row = matrix[:, 0], matrix[0] - matrix[0, 0]
    if not np.array_equal(matrix, column[:, None] + row):
        return None
    return f"({literal(column)}[:, None] + {literal(row)})"


def _by_repeats(array: NDArray[Any]) -> str | None:
    """For one with few different rows or columns, such as a matrix of blocks."""
    for axis, length in enumerate(array.shape):
        places: dict[bytes, int] = {}
        slices = np.moveaxis(array, axis, 0)
        order = [places.setdefault(part.tobytes(), len(places)) for part in slices]
        if 2 * len(places) <= length:
            different = array.take([order.index(place) for place in places.values()], axis)
            return f"{literal(different)}[{':, ' * axis}{literal(order)}]"
    return None


def literal(value: ArrayLike) -> str:
    array = np.asarray(value)
    if not array.shape:
        return _numbers(array.item())
    text = _by_name(array)
    if sum(length > 1 for length in array.shape) > 1 and array.size > _WRITTEN_OUT_MAX:
        text = text or _by_diagonals(array) or _by_sum(array) or _by_repeats(array)
    return text or f"np.array({_numbers(array.tolist())})"
