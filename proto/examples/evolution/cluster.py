"""Dask spreads one Evaluator over its workers. A daemon starts by itself on each machine.

pip install "dask[distributed]" matplotlib && python cluster.py
"""

from typing import Any

import hebbd
import matplotlib.pyplot as plt
import numpy as np
from dask.distributed import Client, LocalCluster
from tqdm import tqdm


class Perceptron(hebbd.Rule):
    def __init__(self, trial: hebbd.Trial) -> None:
        self.w1 = np.zeros((trial.observation_size, 4))
        self.w2 = np.zeros((4, trial.action_size))

    def act(self, observation: Any) -> Any:
        return np.tanh(np.tanh(observation @ self.w1) @ self.w2)


def main() -> None:
    evaluator = hebbd.Evaluator(Perceptron, "maze", map="medium-maze")
    genomes = np.random.default_rng(0).normal(0, 2, (50_000, evaluator.size))
    fields = ["pose", "goal_distance", "hash"]

    # For Slurm, use dask_jobqueue.SLURMCluster in place of LocalCluster.
    with LocalCluster(n_workers=2, dashboard_address=None) as cluster, Client(cluster) as dask:
        pieces = dask.scatter(np.array_split(genomes, 20))
        futures = dask.map(evaluator.evaluate, pieces, fields=fields)
        parts = [future.result() for future in tqdm(futures, unit="piece")]
    ended = {name: np.concatenate([part[name] for part in parts]) for name in fields}
    same = np.array_equal(ended["hash"], evaluator.evaluate(genomes, fields="hash")["hash"])

    best = evaluator.open(genomes[ended["goal_distance"].argmin()], name="best of a random search")
    best.finish()
    x, y, _ = ended["pose"][:, 0].T
    plt.scatter(x, y, s=1, alpha=0.3)
    plt.plot(*best["scene"]["walls"].reshape(-1, 2, 2).T, "k")
    plt.axis("equal")
    plt.savefig("cluster.png")
    print(f"The same bits as one process: {same}. See cluster.png, and {best.link()}")


if __name__ == "__main__":
    main()
