"""Between the protocol's JSON and NumPy."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pybase64
from numpy.typing import NDArray

Json = dict[str, Any]
Floats = NDArray[np.float32]
Flags = NDArray[np.bool_]
Fields = str | Iterable[str]
Schedule = Sequence[Mapping[str, Any]]


def given(**params: Any) -> Json:
    """The parameters that are not None."""
    return {name: value for name, value in params.items() if value is not None}


def plain_params(params: Mapping[str, Any] | None) -> Json:
    """A copy in which NumPy's numbers have become Python's."""
    return {
        name: value.item() if isinstance(value, np.generic) else value
        for name, value in (params or {}).items()
    }


def decode_array(text: str | memoryview, dtype: np.dtype[Any]) -> NDArray[Any]:
    """The protocol's base64, as a flat array that can be written to."""
    return np.frombuffer(pybase64.b64decode_as_bytearray(text, None, True), dtype)


def names(fields: Fields | None) -> list[str] | None:
    if fields is None:
        return None
    return [fields] if isinstance(fields, str) else list(fields)


def plain(value: object) -> object:
    """What to send for a value that the JSON library does not know."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, range):
        return list(value)
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError


def _leaves(items: list[Any]) -> Iterator[Any]:
    for item in items:
        if isinstance(item, list):
            yield from _leaves(item)
        elif item is not None:
            yield item


def arrays(value: Any) -> Any:
    """Makes each list of numbers, or of equal rows of them, a float32 array; in place if it can.

    A null among them becomes NaN.
    """
    if isinstance(value, dict):
        for name, item in value.items():
            if type(item) in (dict, list):
                value[name] = arrays(item)
        return value
    if not isinstance(value, list):
        return value
    if value and type(next(_leaves(value), np.nan)) in (int, float):
        with suppress(ValueError, TypeError):  # rows of unequal length
            return np.array(value, np.float32)
    return [arrays(item) for item in value]


def as_info(value: Any) -> Any:
    """Makes every number a float.

    JSON writes 2.0 as 2, and Gymnasium gives all environments' infos the type of the first's.
    """
    if isinstance(value, dict):
        return {name: as_info(item) for name, item in value.items()}
    return float(value) if type(value) is int else value


def column(cells: list[Any]) -> Any:
    """One field of many ticks or members, as an array or, for objects, a dict of columns.

    A missing number is NaN. Single numbers keep 64 bits, since they may be ticks or seeds.
    """
    present = [cell for cell in cells if cell is not None]
    sample = present[0] if present else 0.0
    if isinstance(sample, dict):
        return {name: column([cell and cell.get(name) for cell in cells]) for name in sample}
    if isinstance(sample, list):
        blank = np.full(np.shape(sample), np.nan).tolist()
        return np.array([blank if cell is None else cell for cell in cells], np.float32)
    if isinstance(sample, str):
        return np.array(cells, object)
    return np.array(cells, None if len(present) == len(cells) else float)


def flat_columns(name: str, values: Any) -> Iterator[tuple[str, NDArray[Any]]]:
    """Splits the result of `column` into columns of single values, such as `pose.x`."""
    if isinstance(values, dict):
        for key, part in values.items():
            yield from flat_columns(f"{name}.{key}", part)
    elif values.ndim == 1:
        yield name, values
    else:
        for index, part in enumerate(values.swapaxes(0, 1)):
            yield from flat_columns(f"{name}.{index}" if values.shape[1] > 1 else name, part)
