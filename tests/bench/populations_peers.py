"""The peers of populations.py, each in an environment of its own.

python populations_peers.py jax|kheperax WALLS_AS_JSON

For each line `WORK` that it reads, it prints its evaluations a second at its best population size.
"""

import functools
import json
import sys
import time
import types

import jax
import jax.numpy as jnp
import numpy as np

TICKS, RADIUS, REACH, START, GOAL = 400, 8, 100, (36, 184), (31, 20)
RAYS = np.radians([90, 45, 0, -45, -90, 180], dtype="f4")[:, None]

# The population is the last axis of every array, and the loops over walls and inputs are unrolled.
# That is several times faster than vmap.


def rangefinders(walls, x, y, east, north):
    ray_x = east * np.cos(RAYS) - north * np.sin(RAYS)
    ray_y = north * np.cos(RAYS) + east * np.sin(RAYS)
    inverse = jnp.full_like(ray_x, 1 / REACH)
    for x1, y1, x2, y2 in walls:
        first = ray_x * (y1 - y) - ray_y * (x1 - x)
        along = ray_x * (y2 - y1) - ray_y * (x2 - x1)
        area = (x1 - x) * (y2 - y1) - (y1 - y) * (x2 - x1)
        is_hit = first * (first + along) < 0
        inverse = jnp.where(is_hit, jnp.maximum(along / area, inverse), inverse)
    return (1 / REACH) / inverse


def radar(x, y, east, north):
    forward = (GOAL[0] - x) * east + (GOAL[1] - y) * north
    leftward = (GOAL[1] - y) * east - (GOAL[0] - x) * north
    not_left, not_right = forward > leftward, forward > -leftward
    quarters = [not_left & not_right, ~not_left & not_right]
    quarters += [~not_left & ~not_right, not_left & ~not_right]
    return jnp.stack([*quarters, not_left | ~not_left]).astype("f4")  # the last is the bias


def is_clear(walls, x, y):
    gaps = []
    for x1, y1, x2, y2 in walls:
        run, rise = x2 - x1, y2 - y1
        share = jnp.clip(((x - x1) * run + (y - y1) * rise) / (run**2 + rise**2), 0, 1)
        gaps.append((x1 - x + share * run) ** 2 + (y1 - y + share * rise) ** 2)
    return functools.reduce(jnp.minimum, gaps) >= RADIUS**2


def episode(walls, layers, rules):
    def tick(carried, _):
        (x, y, heading, east, north, speed, spin), plastic = carried
        values = jnp.concatenate([rangefinders(walls, x, y, east, north), radar(x, y, east, north)])
        changed = []
        for i, weights in enumerate(plastic or layers):
            pre = values
            values = jnp.tanh(sum(weights[:, j] * pre[j] for j in range(len(pre))))
            if rules:
                (a, b, c, d), post = rules[i], values[:, None]
                changed.append(weights + 0.01 * (a * pre * post + b * pre + c * post + d))
        spin = jnp.clip(spin + 0.5 * values[0], -3, 3)
        speed = jnp.clip(speed + 0.5 * values[1], -3, 3)
        next_x, next_y = x + speed * east, y + speed * north
        goes = is_clear(walls, next_x, next_y) & ((x - GOAL[0]) ** 2 + (y - GOAL[1]) ** 2 >= 25)
        x, y = jnp.where(goes, next_x, x), jnp.where(goes, next_y, y)
        heading += spin * np.float32(np.pi / 180)
        return ((x, y, heading, jnp.cos(heading), jnp.sin(heading), speed, spin), changed), None

    rest = jnp.zeros(layers[0].shape[-1])
    robots = (rest + START[0], rest + START[1], rest, rest + 1, rest, rest, rest)
    (robots, _), _ = jax.lax.scan(tick, (robots, layers if rules else []), length=TICKS)
    return robots[:2]


def hard_maze(work, count):
    hidden = 16 if work == "abcd" else 4
    shapes = [(hidden, 11, count), (2, hidden, count)]
    random = np.random.default_rng(0)
    layers = [jnp.asarray(random.uniform(-1, 1, shape), "f4") for shape in shapes]
    rules = [jnp.asarray(random.uniform(-1, 1, (4, *shape)), "f4") for shape in shapes]
    run = jax.jit(functools.partial(episode, json.loads(sys.argv[2])))
    return functools.partial(run, layers, rules if work == "abcd" else None)


def kheperax(_, count):
    # QDax imports these large packages only to name their types.
    stand_in = types.SimpleNamespace(State=object, TimeStep=object)
    stand_in.envs = stand_in.types = stand_in
    sys.modules |= dict.fromkeys(["brax", "brax.envs", "jumanji"], stand_in)
    from kheperax.tasks.config import KheperaxConfig
    from kheperax.tasks.main import KheperaxTask

    config, key = KheperaxConfig.get_default(), jax.random.PRNGKey(0)
    config.episode_length = 250
    _, network, score = KheperaxTask.create_default_task(config, key)
    genomes = jax.vmap(network.init)(jax.random.split(key, count), jnp.zeros((count, 5)))
    return functools.partial(jax.jit(lambda genomes: score(genomes, key)[:2]), genomes)


@functools.cache
def compiled(work, count):
    run = (kheperax if sys.argv[1] == "kheperax" else hard_maze)(work, count)
    jax.block_until_ready(run())
    return run


def rate(work, count):
    run = compiled(work, count)
    before = time.process_time()
    jax.block_until_ready(run())
    return count / (time.process_time() - before)


SIZES = {"kheperax": [256], "fixed": [256, 1024], "abcd": [64, 256]}
for line in sys.stdin:
    print(max(rate(line.strip(), count) for count in SIZES[line.strip()] * 2), flush=True)
