"""Run by a heavy test, under a Python that has PyTorch: Stable-Baselines3's own checker, and our
VecEnv against its DummyVecEnv."""

import warnings
from functools import partial

import gymnasium
import numpy as np
from gymnasium.utils.env_checker import data_equivalence
from hebbd.sb3 import HebbdVecEnv
from stable_baselines3.common.env_checker import check_env
from stable_baselines3.common.vec_env import DummyVecEnv

warnings.simplefilter("error")
SHORT = {
    "maze": {"params": {"eval_ticks": 60}, "ticks": 4},
    "arena": {"params": {"time_limit": 30, "start_row": 0}, "ticks": 40},
}

for world, options in SHORT.items():
    make = partial(gymnasium.make, f"hebbd/{world.title()}-v0", render_mode="rgb_array")
    with make() as env:
        check_env(env, skip_render_check=False)

    ours = HebbdVecEnv(world, 4, render_mode="rgb_array", **options)
    theirs = DummyVecEnv([partial(make, **options)] * 4)
    assert ours.seed(7) == theirs.seed(7)
    assert np.array_equal(ours.reset(), theirs.reset())
    ours.action_space.seed(0)
    endings = set()
    for _ in range(150):
        actions = np.array([ours.action_space.sample() for _ in range(4)])
        step = ours.step(actions)
        assert data_equivalence(step, theirs.step(actions), exact=True)
        endings |= {info["TimeLimit.truncated"] for info in step[3] if "outcome" in info}
    assert endings == {True, False}
    assert np.array_equal(ours.render(), theirs.render())
    assert ours.env_method("keep", indices=2, previous=True)[0]["outcome"]
    ours.close()
    theirs.close()
