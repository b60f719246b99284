"""Between Gymnasium's seeds and generators, and the daemon's seeds."""

import operator
from typing import SupportsIndex

import numpy as np

SEEDS = 2**48


def whole_seed(seed: SupportsIndex) -> int:
    """As Python's own integer, since NumPy's would overflow."""
    number = operator.index(seed)
    if number < 0:
        raise ValueError(f"a seed must not be negative, and this is {number}")
    return number


def draw_seed(random: np.random.Generator) -> int:
    return int(random.bit_generator.random_raw()) % SEEDS


def set_next_seed(random: np.random.Generator, seed: int) -> None:
    """Puts the generator in a state from which `draw_seed` gives `seed`.

    Two things must hold. An environment's generator alone decides its next episode, as Gymnasium
    has it. And a single environment goes through the same episodes as a member of a vector one,
    which the daemon resets with seeds that it derives itself.
    """
    bits = random.bit_generator
    if not isinstance(bits, np.random.PCG64):
        return
    # PCG64 steps and then gives its state, if that has only 64 bits. The top ones stay random,
    # for whoever else draws from it.
    output = int(bits.random_raw()) // SEEDS * SEEDS + seed
    state = bits.state
    state["state"]["state"] = output
    bits.state = state
    bits.advance(-1)
