"""pyribs runs MAP-Elites on Kheperax's task: reach every place, each with the least effort.

pip install ribs matplotlib && python map_elites.py [GENERATIONS]
"""

import sys
from typing import Any

import hebbd
import matplotlib.pyplot as plt
import numpy as np
from ribs.archives import GridArchive
from ribs.emitters import IsoLineEmitter
from ribs.schedulers import Scheduler
from tqdm import trange


class Perceptron(hebbd.Rule):
    """Kheperax's own network, with 8 hidden neurons."""

    def __init__(self, trial: hebbd.Trial) -> None:
        self.w1, self.b1 = np.zeros((trial.observation_size, 8)), np.zeros(8)
        self.w2, self.b2 = np.zeros((8, trial.action_size)), np.zeros(trial.action_size)

    def act(self, observation: Any) -> Any:
        return np.tanh(np.maximum(observation @ self.w1 + self.b1, 0) @ self.w2 + self.b2)


evaluator = hebbd.Evaluator(Perceptron, "maze", map="kheperax-standard")
archive = GridArchive(solution_dim=evaluator.size, dims=[50, 50], ranges=[(0, 1), (0, 1)], seed=1)
emitter = IsoLineEmitter(
    archive, x0=evaluator.initial, iso_sigma=0.2, line_sigma=0.2, batch_size=2048, seed=1
)
scheduler = Scheduler(archive, [emitter])
for _ in trange(int(sys.argv[1]) if sys.argv[1:] else 500, unit="generation"):
    ended = evaluator.evaluate(scheduler.ask(), fields=["reward", "pose"])
    scheduler.tell(ended["reward"][:, 0], ended["pose"][:, 0, :2])

elites = archive.data()
highest = elites["solution"][elites["measures"][:, 1].argmax()]  # the maze leads to the top
best = evaluator.open(highest, name="MAP-Elites")
best.finish()

x, y = elites["measures"].T
plt.scatter(x, y, c=elites["objective"], s=18, marker="s")
plt.colorbar(label="minus the effort")
plt.plot(*best["scene"]["walls"].reshape(-1, 2, 2).T, "k")
plt.axis("equal")
plt.savefig("map_elites.png")
print(f"{len(archive)} of 2500 cells were reached. See map_elites.png, and {best.link()}")
