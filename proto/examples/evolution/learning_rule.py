"""CMA-ES evolves a learning rule's coefficients. Each robot is born with random weights.

pip install cma matplotlib && python learning_rule.py [GENERATIONS]
"""

import sys
from typing import Any

import cma
import hebbd
import matplotlib.pyplot as plt
import numpy as np
from tqdm import trange


class Abcd(hebbd.Rule):
    """One neuron, whose weights change by A x u + B x + C u + D times the change in reward."""

    def __init__(self, trial: hebbd.Trial) -> None:
        self.coefficients = np.zeros(4)
        self._weights = trial.random.uniform(-1, 1, trial.observation_size)
        self._reward = 0.0

    def act(self, observation: Any) -> Any:
        return np.tanh(self._weights @ (observation - observation.mean()))

    def learn(self, step: hebbd.Transition) -> None:
        a, b, c, d = self.coefficients
        x, u = step.observation - step.observation.mean(), step.action[0]
        self._weights += (step.reward - self._reward) * (a * x * u + b * x + c * u + d)
        self._reward = step.reward


params = {"on_contact": "slide", "crumb_slices": 0, "eval_ticks": 2000}
evaluator = hebbd.Evaluator(Abcd, "maze", params=params, genes=["coefficients"])
search = cma.CMAEvolutionStrategy(evaluator.initial, 1, {"popsize": 16, "seed": 1, "verbose": -9})
means = []
for generation in trange(int(sys.argv[1]) if sys.argv[1:] else 30, unit="generation"):
    genomes = search.ask()
    seeds = range(8 * generation, 8 * generation + 8)  # new weights at birth, the same for all
    progress = evaluator.evaluate(genomes, seeds)["reward"].mean(axis=1)
    search.tell(genomes, (-progress).tolist())
    means.append(progress.mean())

plt.plot(means)
plt.xlabel("generation")
plt.ylabel("mean progress in 2,000 ticks")
plt.savefig("learning_rule.png")
rule = search.result.xfavorite
best_birth = evaluator.evaluate(rule, range(16))["reward"].argmax()
best = evaluator.open(rule, int(best_birth), name="evolved rule")
best.finish()
print(f"Progress rose from {means[0]:.0f} to {means[-1]:.0f}.")
print(f"See learning_rule.png, and {best.link()}")
