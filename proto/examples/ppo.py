"""PPO learns to lap the maze from random starts, and is scored beside a random policy as it goes.

pip install stable-baselines3 && python ppo.py [UPDATES]
"""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from hebbd.sb3 import HebbdVecEnv
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecNormalize

ENVS, TICKS = 32, 4
judged = HebbdVecEnv("maze", 100, ticks=TICKS, info=["laps", "crashed"]).envs


def score(name: str, policy: Callable[[Any], Any]) -> None:
    """One whole episode from each of the same hundred starts."""
    observations, _ = judged.reset(seed=10**6)
    endings: dict[int, dict[str, Any]] = {}
    while len(endings) < judged.num_envs:
        step = judged.advance(policy(observations))
        observations = step.observations
        endings = {ending["member"]: ending for ending in step.final_fields} | endings
    laps, crashes = (np.mean([e[key] for e in endings.values()]) for key in ("laps", "crashed"))
    print(f"{name}: {laps:.2f} laps, {crashes:.0%} crashed", flush=True)


torch.set_num_threads(1)  # the network is too small to share out
judged.action_space.seed(0)
score("random", lambda _: judged.action_space.sample())

env = VecNormalize(HebbdVecEnv("maze", ENVS, ticks=TICKS), norm_obs=False)
model = PPO("MlpPolicy", env, n_steps=128, batch_size=512, seed=0)
for _ in range(int(sys.argv[1]) if sys.argv[1:] else 12):
    model.learn(ENVS * model.n_steps, reset_num_timesteps=False)
    score(f"{model.num_timesteps} steps", lambda seen: model.predict(seen, deterministic=True)[0])
print(f"Watch it: {judged.keep(0, 'PPO', previous=True).url}")
env.close()
judged.close()
