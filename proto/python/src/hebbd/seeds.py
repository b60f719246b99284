"""Between Gymnasium's seeds and generators, and the daemon's seeds."""

import operator
from typing import SupportsIndex

import numpy as np

SEEDS = 2**48


def whole_seed(seed: SupportsIndex) -> int:
    """Converts it to Python's int, since NumPy's integers would overflow in `seed % SEEDS`."""
    number = operator.index(seed)
    if number < 0:
        raise ValueError(f"a seed must not be negative, and this is {number}")
    return number


def draw_seed(random: np.random.Generator) -> int:
    return int(random.bit_generator.random_raw()) % SEEDS


def set_next_seed(random: np.random.Generator, seed: int) -> None:
    """Puts the generator in a state from which `draw_seed` gives `seed`.

    Gymnasium requires that an environment's generator alone decides its next episode. But a single
    environment must also have the same episodes as a member of a vector one, whose seeds the daemon
    derives. So after each reset, the generator is set to give the daemon's next seed.
    """
    bits = random.bit_generator
    if not isinstance(bits, np.random.PCG64):
        return
    # PCG64 advances and then outputs its state unchanged, if the state fits in 64 bits. The bits
    # above the seed stay random, for any other code that draws from the generator.
    output = int(bits.random_raw()) // SEEDS * SEEDS + seed
    state = bits.state
    state["state"]["state"] = output
    bits.state = state
    bits.advance(-1)
