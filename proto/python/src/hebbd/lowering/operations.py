"""The operations of the core subset, on nodes. Everything else is built from these."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .graph import KINDS, Node, Role, Shape, WidenedBool, constant, graph, widest

Numbers = NDArray[np.intp]  # elements of an array, by their places in its flat form
Key = tuple[Node | slice | None, ...]

SLICES_MAX = 4  # with more pieces than this, a list of indices is the shorter text

INFIX = {
    "add": "+",
    "subtract": "-",
    "multiply": "*",
    "divide": "/",
    "floor_divide": "//",
    "remainder": "%",
    "power": "**",
    "bitwise_and": "&",
    "bitwise_or": "|",
    "bitwise_xor": "^",
    "left_shift": "<<",
    "right_shift": ">>",
}
COMPARISONS = {
    "less": "<",
    "less_equal": "<=",
    "greater": ">",
    "greater_equal": ">=",
    "equal": "==",
    "not_equal": "!=",
}
REAL_FUNCTIONS = ("sqrt", "exp", "expm1", "log", "log1p", "tanh", "sin", "cos", "arctan2")
ROUNDINGS = ("floor", "ceil", "round")
TESTS = ("isfinite", "isnan")
OTHER_FUNCTIONS = ("abs", "sign", "minimum", "maximum", *ROUNDINGS, *TESTS)
LOGICAL = {"logical_and": "&", "logical_or": "|", "logical_xor": "!="}
ELEMENTWISE = (*INFIX, *COMPARISONS, *REAL_FUNCTIONS, *OTHER_FUNCTIONS, *LOGICAL, "negative")

_WHERE = "np.where({0}, {1}, {2})"
_OF_BOOLEANS = {
    "add": "logical_or",
    "maximum": "logical_or",
    "multiply": "logical_and",
    "minimum": "logical_and",
    "bitwise_and": "logical_and",
    "bitwise_or": "logical_or",
    "bitwise_xor": "logical_xor",
}


def _broadcast(template: str, args: Sequence[Node], kind: str) -> Node:
    shapes = {arg.shape for arg in args} - {()}
    shape = np.broadcast_shapes(*shapes) if len(shapes) > 1 else next(iter(shapes), ())
    return graph().make(template, tuple(args), shape, kind)


def placeholders(count: int) -> str:
    return ", ".join(f"{{{i}}}" for i in range(count))


def _like_inputs(node: Node, inputs: Sequence[Node]) -> Node:
    """For a result that NumPy gives as bools if all the inputs are bools."""
    node.is_widened |= node.kind != "b" and all(one.may_be_bool for one in inputs)
    return node


def _bounded(name: str, node: Node) -> Node:
    """Passes on what is known of a whole number, so that it can index a list."""
    if node.kind != "i" or name not in ("add", "subtract", "multiply", "minimum", "maximum"):
        return node
    spans = [span for arg in node.args if (span := arg.span())]
    if len(spans) == 2:
        ends = getattr(np, name).outer(*[(span[0], span[-1]) for span in spans])
        node.bounds = range(ends.min(), ends.max() + 1)
    return node


def elementwise(name: str, *args: Node) -> Node:
    """NumPy's function of that name, which is one of ELEMENTWISE."""
    kind = widest(*[arg.kind for arg in args])
    if kind == "b":
        name = _OF_BOOLEANS.get(name, name)
    if name == "add" and all(arg.may_be_bool for arg in args):
        raise WidenedBool
    if name in LOGICAL:
        return _broadcast(f"{{0}} {LOGICAL[name]} {{1}}", [cast(arg, "b") for arg in args], "b")
    if name in COMPARISONS:
        return _broadcast(f"{{0}} {COMPARISONS[name]} {{1}}", args, "b")
    if kind == "b" and name in ("subtract", "negative", "sign"):
        raise TypeError(f"NumPy has no {name} for booleans")
    if kind == "f" and name.startswith(("bitwise", "left_shift", "right_shift")):
        raise TypeError(f"{name} needs whole numbers or booleans")
    if kind == "b" and name in ("abs", *ROUNDINGS):
        return args[0]
    if name in TESTS:
        return _broadcast(f"np.{name}({{0}})", [cast(args[0], "f")], "b")
    if name in REAL_FUNCTIONS:
        args, kind = tuple(cast(arg, "f") for arg in args), "f"
    elif kind == "b":
        args, kind = tuple(cast(arg, "i") for arg in args), "i"
    if name == "power" and kind == "i" and not args[1].is_constant:
        return cast(elementwise("round", elementwise(name, cast(args[0], "f"), args[1])), "i")
    if name == "negative":
        return _broadcast("-{0}", args, kind)
    if name in INFIX:
        template = f"{{0}} {INFIX[name]} {{1}}"
    else:
        template = f"np.{name}({placeholders(len(args))})"
    node = _broadcast(template, args, "f" if name == "divide" else kind)
    if name in _OF_BOOLEANS:
        node = _like_inputs(node, args)
    if name == "remainder" and kind == "i" and not node.shape and args[1].is_constant:
        node.bounds = range(args[1].value) or None
    return _bounded(name, node)


def cast(node: Node, kind: str) -> Node:
    # A parameter that is a whole number now may be given a fraction later.
    if node.kind == kind and not (kind == "i" and node.role is Role.NAME and node.params):
        return node
    if kind == "b":
        return elementwise("not_equal", node, constant(0))
    name = KINDS[kind].__name__
    result = _broadcast(f"{{0}}.astype({name})" if node.shape else f"{name}({{0}})", [node], kind)
    if node.kind == "b" and kind == "i" and not node.shape:
        result.bounds = range(2)
    return result


def where(condition: Node, yes: Node, no: Node) -> Node:
    kind = widest(yes.kind, no.kind)
    if yes.template == _WHERE and yes.args[0] is condition and yes.args[1].shape == yes.shape:
        yes = yes.args[1]  # `x[mask] += 1` nests two selections by one mask
    args = cast(condition, "b"), cast(yes, kind), cast(no, kind)
    return _like_inputs(_broadcast(_WHERE, args, kind), (yes, no))


def clip(node: Node, low: Node, high: Node) -> Node:
    kind = widest(node.kind, low.kind, high.kind)
    return _broadcast("np.clip({0}, {1}, {2})", [node, low, high], kind)


def broadcast_to(node: Node, shape: Shape) -> Node:
    if np.broadcast_shapes(node.shape, shape) != shape:
        raise ValueError(f"could not broadcast an array of shape {node.shape} into {shape}")
    if node.shape == shape:
        return node
    if not node.shape:
        return graph().make(f"np.full({shape}, {{0}})", (node,), shape, node.kind)
    if math.prod(node.shape) == math.prod(shape):
        return reshape(node, shape)
    return graph().make(f"np.broadcast_to({{0}}, {shape})", (node,), shape, node.kind, Role.VIEW)


def reduce(name: str, node: Node, axis: int | None) -> Node:
    """sum, max, min, argmax, argmin, any or all, of one axis or of all."""
    counts = name == "sum" and node.kind == "b"
    if name in ("any", "all"):
        node = cast(node, "b")
    elif node.kind == "b" and name in ("max", "min"):
        name = "any" if name == "max" else "all"
    elif node.kind == "b":
        node = cast(node, "i")
    finds_index = name.startswith("arg")
    if not node.shape:
        return constant(0) if finds_index else node
    kind = "i" if finds_index else node.kind
    if axis is not None and len(node.shape) > 1:
        shape = node.shape[:axis] + node.shape[axis + 1 :]
        return graph().make(f"np.{name}({{0}}, axis={axis})", (node,), shape, kind)
    result = graph().make(f"np.{name}({{0}})", (node,), (), kind)
    if finds_index or counts:
        result.bounds = range(math.prod(node.shape) + counts)
    return result


def matmul(left: Node, right: Node) -> Node:
    """Of vectors and matrices."""
    if not left.shape or not right.shape or left.shape[-1] != right.shape[0]:
        raise ValueError(f"shapes {left.shape} and {right.shape} do not fit for a matrix product")
    kind = widest(left.kind, right.kind)
    shape = left.shape[:-1] + right.shape[1:]
    if left.shape[-1] == 0:
        return constant(np.zeros(shape, KINDS[kind]))
    work = widest(kind, "i")
    product = graph().make("{0} @ {1}", (cast(left, work), cast(right, work)), shape, work)
    return cast(product, kind)


def outer(left: Node, right: Node) -> Node:
    left, right = flat(left), flat(right)
    if left.kind == right.kind == "f":
        return graph().make("np.outer({0}, {1})", (left, right), left.shape + right.shape, "f")
    return elementwise("multiply", reshape(left, (*left.shape, 1)), right)


def reshape(node: Node, shape: Shape) -> Node:
    assert math.prod(shape) == math.prod(node.shape)
    if node.template.startswith("{0}.reshape"):
        node = node.args[0]
    if node.shape == shape:
        return node
    if not node.shape:
        return broadcast_to(node, shape)
    if not shape:
        return index(node, (constant(0),) * len(node.shape))
    text = ", ".join(map(str, shape))
    return graph().make(f"{{0}}.reshape({text})", (node,), shape, node.kind, Role.VIEW)


def flat(node: Node) -> Node:
    return reshape(node, (math.prod(node.shape),))


def concatenate(parts: Sequence[Node], axis: int) -> Node:
    blanks = [np.empty(part.shape, bool) for part in parts]
    shape = np.concatenate(blanks, axis).shape
    kind = widest(*[part.kind for part in parts])
    args = tuple(cast(part, kind) for part in parts if 0 not in part.shape)
    if len(args) == 1:
        return args[0]
    along = f", axis={axis % len(shape)}" if axis % len(shape) else ""
    node = graph().make(f"np.concatenate([{placeholders(len(args))}]{along})", args, shape, kind)
    return _like_inputs(node, parts)


def stack(parts: Sequence[Node]) -> Node:
    """Along a new first axis."""
    if any(part.shape != parts[0].shape for part in parts):
        raise ValueError("the arrays that are put together must have one shape")
    if parts[0].shape:
        return concatenate([reshape(part, (1, *part.shape)) for part in parts], 0)
    kind = widest(*[part.kind for part in parts])
    args = tuple(cast(part, kind) for part in parts)
    node = graph().make(f"np.array([{placeholders(len(args))}])", args, (len(args),), kind)
    return _like_inputs(node, parts)


def plain_key(key: Key) -> tuple[Any, ...]:
    """A key for NumPy itself, with 0 for each index that is computed."""
    return tuple(
        (int(entry.value) if entry.is_constant else 0) if isinstance(entry, Node) else entry
        for entry in key
    )


def shape_after(shape: Shape, key: Key) -> Shape:
    return tuple(np.broadcast_to(False, shape)[plain_key(key)].shape)


def _key_text(key: Key, first_slot: int) -> tuple[str, tuple[Node, ...]]:
    texts: list[str] = []
    args: list[Node] = []
    for entry in key:
        if isinstance(entry, Node):
            texts.append(f"{{{first_slot + len(args)}}}")
            args.append(entry)
        elif entry is None:
            texts.append("None")
        else:
            ends = [entry.start, entry.stop] + ([] if entry.step in (None, 1) else [entry.step])
            texts.append(":".join("" if end is None else str(end) for end in ends))
    while texts and texts[-1] == ":":
        texts.pop()
    return ", ".join(texts), tuple(args)


def index(node: Node, key: Key) -> Node:
    text, args = _key_text(key, 1)
    if not text:
        return node
    shape = shape_after(node.shape, key)
    if not node.shape:
        return reshape(node, shape)
    role = Role.VIEW if shape else Role.PURE
    return graph().make(f"{{0}}[{text}]", (node, *args), shape, node.kind, role)


def update(node: Node, key: Key, part: Node) -> Node:
    """The array after `array[key] = part`."""
    text, args = _key_text(key, 1)
    if part.number == graph().number((f"{{0}}[{text}]", *[x.number for x in (node, *args)])):
        return node  # it writes back what was read, as the end of `x[i] += 1` does
    key = tuple(entry for entry in key if entry is not None)
    if part.shape:
        part = reshape(part, shape_after(node.shape, key))
    text, args = _key_text(key, 2)
    if not text:
        return broadcast_to(part, node.shape)
    if 0 in shape_after(node.shape, key):
        return node

    def evaluate(old: Any, new: Any, *indices: Any) -> Any:
        rest, result = iter(indices), old.copy()
        result[tuple(next(rest) if isinstance(entry, Node) else entry for entry in key)] = new
        return result

    template = f"[{text}] = {{1}}"
    return graph().make(template, (node, part, *args), node.shape, node.kind, Role.UPDATE, evaluate)


def element_numbers(shape: Shape) -> Numbers:
    return np.arange(math.prod(shape)).reshape(shape)


def _runs(indices: list[int]) -> list[slice]:
    """Slices that give the indices, one after another."""
    runs, first = [], 0
    while first < len(indices):
        last = first
        step = indices[first + 1] - indices[first] if first + 1 < len(indices) else 0
        while step and last + 1 < len(indices) and indices[last + 1] - indices[last] == step:
            last += 1
        stop = indices[last] + (-1 if step < 0 else 1)
        runs.append(slice(indices[first], None if stop < 0 else stop, step or None))
        first = last + 1
    return runs


def take(node: Node, indices: Node, axis: int) -> Node:
    """By an array of indices, which may be computed."""
    shape = node.shape[:axis] + indices.shape + node.shape[axis + 1 :]
    return graph().make(f"{{0}}[{':, ' * axis}{{1}}]", (node, indices), shape, node.kind)


def _take(node: Node, indices: Numbers, axis: int) -> Node:
    """By fixed indices. They keep their shape if they can, which shows any pattern in them."""
    runs = _runs(indices.ravel().tolist())
    if len(runs) > SLICES_MAX:
        return take(node, constant(indices), axis)
    return concatenate([index(node, (slice(None),) * axis + (run,)) for run in runs], axis)


def gather(node: Node, numbers: Numbers) -> Node:
    """Any fixed rearrangement, in the simplest form that gives it."""
    if node.is_constant or not numbers.size:
        values = node.value if node.is_constant else np.zeros(0, KINDS[node.kind])
        return constant(np.ravel(values)[numbers])
    own = element_numbers(node.shape)
    if np.array_equal(numbers.ravel(), own.ravel()):
        return reshape(node, numbers.shape)
    for axes in permutations(range(own.ndim)) if numbers.size == own.size else ():
        moved = own.transpose(axes)
        if np.array_equal(numbers.ravel(), moved.ravel()):
            template = "{0}.T" if own.ndim == 2 else f"np.transpose({{0}}, {axes})"
            turned = graph().make(template, (node,), moved.shape, node.kind, Role.VIEW)
            return reshape(turned, numbers.shape)
    for axis in range(own.ndim if numbers.ndim == own.ndim else 0):
        line = np.moveaxis(numbers, axis, 0).reshape(numbers.shape[axis], -1)[:, 0]
        indices = np.unravel_index(line, own.shape)[axis]
        if np.array_equal(own.take(indices, axis), numbers):
            return _take(node, indices, axis)
    return reshape(_take(flat(node), numbers, 0), numbers.shape)


def scatter(node: Node, numbers: Numbers, part: Node) -> Node:
    """The array after its elements of those numbers have been given new values."""
    part = broadcast_to(part, numbers.shape)
    sources = element_numbers(node.shape)
    sources.ravel()[numbers] = sources.size + element_numbers(numbers.shape)
    if (sources >= sources.size).all():
        return gather(part, sources - sources.size)
    return gather(concatenate([flat(node), flat(part)], 0), sources)


def running_sum(node: Node) -> Node:
    """Along the last axis."""
    places = np.arange(node.shape[-1])
    # The triangle is left for the daemon to fill in, since as text it would be long.
    rows = graph().name(f"np.arange({len(places)})[:, None]", (len(places), 1), "i")
    triangle = elementwise("greater_equal", rows, constant(places))
    if node.kind == "b":
        node = cast(node, "i")
    terms = where(triangle, reshape(node, (*node.shape[:-1], 1, len(places))), constant(0))
    return reduce("sum", terms, len(node.shape))
