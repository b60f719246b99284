"""`trial.random`, and NumPy's other sources of random numbers.

The core subset has four distributions. Where NumPy builds another from those, this builds it in the
same way. The lowered text then draws the same numbers as the user's class, when NumPy runs both.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from . import operations as op
from .calls import Substitute, as_array, call, fixed
from .graph import CannotLower, Shape, graph
from .shapes import shape_of
from .values import Array, lift, parts, wrap

GENERATOR = "self._random"
_POISSON_MAX = 12


def _draw(name: str, size: Any, kind: str, *settings: Any) -> Any:
    nodes = tuple(lift(setting) for setting in settings)
    shape: Shape = np.broadcast_shapes(*[node.shape for node in nodes])
    shape = shape if size is None else shape_of(size)
    texts = [op.placeholders(len(nodes))] * bool(nodes) + [str(shape)] * bool(shape)
    node = graph().effect(f"{GENERATOR}.{name}({', '.join(texts)})", nodes, shape, kind)
    if kind == "i" and not shape and all(setting.is_constant for setting in nodes):
        node.bounds = range(*[setting.value for setting in nodes])
    return wrap(node, is_python=kind == "f")


class Generator:
    """All generators that start from the trial's seed, or from none, are the trial's own."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        raise CannotLower(f"a compiled rule cannot draw from `{name}`")

    def __deepcopy__(self, _: Any) -> Generator:
        return self

    def random(self, size: Any = None, dtype: Any = None) -> Any:
        return _draw("random", size, "f")

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        if lift(low).shape or lift(high).shape:
            width = call(np.subtract, high, low)
            return low + width * self.random(width.shape if size is None else size)
        return _draw("uniform", size, "f", low, high)

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        if shape := np.broadcast_shapes(lift(loc).shape, lift(scale).shape):
            return loc + scale * self.normal(size=shape if size is None else size)
        return _draw("normal", size, "f", loc, scale)

    def standard_normal(self, size: Any = None, dtype: Any = None) -> Any:
        return self.normal(size=size)

    def integers(
        self,
        low: Any,
        high: Any = None,
        size: Any = None,
        dtype: Any = None,
        endpoint: bool = False,
    ) -> Any:
        low, high = (0, low) if high is None else (low, high)
        drawn = _draw("integers", size, "i", low, high + 1 if endpoint else high)
        return drawn if dtype is None else drawn.astype(dtype)

    def choice(self, a: Any, size: Any = None, replace: bool = True, p: Any = None) -> Any:
        options = as_array(a) if not isinstance(a, Array) and lift(a).shape else a
        count = options.shape[0] if isinstance(options, Array) else options
        if p is not None and not replace:
            raise CannotLower("a choice with `p` and without replacement cannot be compiled")
        if p is not None:
            sums = call(np.cumsum, p)
            picked = call(np.searchsorted, sums[:-1] / sums[-1], self.random(size), "right")
        elif replace or size is None:
            picked = self.integers(count, size=size)
        else:
            picked = self._distinct(count, math.prod(shape_of(size))).reshape(size)
        return options[picked] if isinstance(options, Array) else picked

    def _distinct(self, count: Any, wanted: int) -> Any:
        """By Floyd's algorithm, which needs no array as long as `count`."""
        picked = call(np.full, wanted, -1)
        for i in range(wanted):
            last = count - wanted + i
            drawn = self.integers(last + 1)
            picked[i] = call(np.where, (picked == drawn).any(), last, drawn)
        return self.permutation(picked)

    def permutation(self, x: Any) -> Any:
        if not parts(x)[0].shape:
            return call(np.argsort, self.random(x))
        return as_array(x)[self.permutation(len(x))]

    def shuffle(self, x: Any) -> None:
        x[:] = self.permutation(x)

    def binomial(self, n: Any, p: Any, size: Any = None) -> Any:
        shape = lift(p).shape if size is None else shape_of(size)
        return call(np.sum, self.random((fixed(n), *shape)) < p, axis=0)

    def exponential(self, scale: Any = 1.0, size: Any = None) -> Any:
        return -call(np.log1p, -self.random(lift(scale).shape if size is None else size)) * scale

    def laplace(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        if size is None:
            size = np.broadcast_shapes(lift(loc).shape, lift(scale).shape)
        return loc + scale * (self.exponential(size=size) - self.exponential(size=size))

    def gumbel(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        if size is None:
            size = np.broadcast_shapes(lift(loc).shape, lift(scale).shape)
        return loc - scale * np.log(np.maximum(self.exponential(size=size), 1e-30))

    def poisson(self, lam: Any = 1.0, size: Any = None) -> Any:
        """By inversion. Counts past 40 have less than one chance in ten billion."""
        is_small = call(np.all, call(np.less_equal, lam, _POISSON_MAX))
        graph().require(lift(is_small), f"a Poisson draw's mean must be at most {_POISSON_MAX}")
        shape = lift(lam).shape if size is None else shape_of(size)
        counts = np.arange(40)
        log_factorials = np.cumsum(np.log(np.maximum(counts, 1)))
        mean = as_array(call(np.maximum, lam, 1e-30))[..., None]
        chances = np.exp(np.log(mean) * counts - mean - log_factorials)
        return (chances.cumsum(-1) < as_array(self.random(shape))[..., None]).sum(-1)

    def lognormal(self, mean: Any = 0.0, sigma: Any = 1.0, size: Any = None) -> Any:
        return call(np.exp, self.normal(mean, sigma, size))

    # The names of np.random.RandomState.

    randint = integers
    random_sample = random

    def rand(self, *shape: Any) -> Any:
        return self.random(shape)

    def randn(self, *shape: Any) -> Any:
        return self.normal(size=shape)


class Seed:
    """`trial.seed`, which can start a generator and nothing else."""

    def _mixed(self, _: Any) -> Seed:
        return self

    __add__ = __radd__ = __mul__ = __rmul__ = __mod__ = __xor__ = __and__ = _mixed


class FixedGenerator:
    """A generator whose seed is the same in all trials. Its draws are constants of the program."""

    def __init__(self, real: Any) -> None:
        self._real, self._block = real, graph().block

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if graph().block is not self._block:
            raise CannotLower("a generator with a fixed seed can only be used where it is made")
        return lambda *args, **options: call(getattr(self._real, name), *args, **options)


class RandomModule(Substitute, Generator):
    """np.random, whose own functions draw from the trial's generator too."""

    real = np.random
    Generator = Generator

    def _start(self, make: Any, seed: Any) -> Any:
        seeds = seed if isinstance(seed, list | tuple) else [seed]
        if seed is None or isinstance(seed, Generator):
            return Generator()
        if not any(isinstance(one, Seed) or lift(one).value is None for one in seeds):
            return FixedGenerator(make(fixed(seed)))
        if graph().start is None:  # the user may then want the same numbers again
            raise CannotLower("a compiled rule can seed a generator only in __init__")
        return Generator()

    def default_rng(self, seed: Any = None) -> Any:
        return self._start(np.random.default_rng, seed)

    def RandomState(self, seed: Any = None) -> Any:
        return self._start(np.random.RandomState, seed)

    def seed(self, seed: Any = None) -> None:
        if not isinstance(seed, Seed) or graph().start is None:
            raise CannotLower("np.random.seed is shared by all trials; use trial.random")


class PythonRandom:
    """The module `random`."""

    def __getattr__(self, name: str) -> Any:
        raise CannotLower(f"random.{name} cannot be compiled; use trial.random")

    random = staticmethod(Generator().random)
    uniform = staticmethod(Generator().uniform)
    gauss = normalvariate = staticmethod(Generator().normal)
    choice = staticmethod(Generator().choice)

    def randrange(self, start: Any, stop: Any = None) -> Any:
        return Generator().integers(start, stop)

    def randint(self, low: Any, high: Any) -> Any:
        return Generator().integers(low, high + 1)
