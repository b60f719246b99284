"""Prints JAX's nanoseconds for a robot's step in an ABCD network: alone, and in its best batch."""

import os
import sys
import time
from itertools import pairwise

import jax
import jax.numpy as jnp

os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})  # before JAX starts its threads
SIZES = [int(size) for size in sys.argv[1].split("-")]


def episode(weights, coefficients, observations):
    def tick(weights, pre):
        changed = []
        for w, (a, b, c, d) in zip(weights, coefficients, strict=True):
            post = jnp.tanh(pre @ w)
            changed.append(w + 0.001 * (a * jnp.outer(pre, post) + b * pre[:, None] + c * post + d))
            pre = post
        return changed, pre

    return jax.lax.scan(tick, weights, observations)


def step_nanoseconds(batch):
    robots = batch[0] if batch else 1
    ticks = max(20000 // robots, 200)

    def draw(*shape):
        return 0.1 * jax.random.normal(jax.random.key(0), (*batch, *shape))

    shapes = list(pairwise(SIZES))
    weights = [draw(*shape) for shape in shapes]
    coefficients = [[draw(*shape) for _ in range(4)] for shape in shapes]
    arguments = weights, coefficients, draw(ticks, SIZES[0])
    run = jax.jit(jax.vmap(episode) if batch else episode)
    times = []
    for _ in range(4):
        start = time.process_time()
        jax.block_until_ready(run(*arguments))
        times.append(time.process_time() - start)
    return 1e9 * min(times) / ticks / robots


print(step_nanoseconds(()), min(step_nanoseconds((robots,)) for robots in (16, 128)))
