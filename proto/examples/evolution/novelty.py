"""neat-python searches for novelty in the hard maze. Each generation's topologies go in one call.

pip install neat-python scipy matplotlib && python novelty.py [GENERATIONS]
"""

import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import hebbd
import matplotlib.pyplot as plt
import neat
import numpy as np
from scipy.spatial import KDTree
from tqdm import tqdm

NEIGHBOURS = 15
ARCHIVED = 5  # of each generation's end points, the most novel


class AnyTopology(hebbd.Rule):
    """Every neuron may read every sensor and every neuron. A missing link has the weight 0."""

    neurons = 4  # the two outputs come first

    def __init__(self, trial: hebbd.Trial) -> None:
        self.weights = np.zeros((1 + trial.observation_size + self.neurons, self.neurons))
        self._values = np.zeros(self.neurons)

    def act(self, observation: Any) -> Any:
        inputs = np.concatenate([[1.0], observation, self._values])
        self._values = np.tanh(2.5 * (inputs @ self.weights))  # as neat-python's tanh is
        return self._values[:2]


@cache
def evaluator_for(maze: str, neurons: int) -> hebbd.Evaluator:
    return hebbd.Evaluator(AnyTopology, "maze", map=maze, params={"neurons": neurons})


def as_matrices(genomes: list[Any], maze: str) -> tuple[hebbd.Evaluator, Any]:
    """An evaluator with room for the largest of NEAT's genomes, and a row for each of them."""
    neurons = -(-max(len(genome.nodes) for genome in genomes) // 4) * 4
    weights = np.zeros((len(genomes), 11 + neurons, neurons), np.float32)
    for matrix, genome in zip(weights, genomes, strict=True):
        column = {key: place for place, key in enumerate(sorted(genome.nodes))}
        for key, node in genome.nodes.items():
            matrix[0, column[key]] = node.bias
        for (source, target), link in genome.connections.items():
            if link.enabled:  # the sensors' keys are -1 to -10
                matrix[-source if source < 0 else 11 + column[source], column[target]] = link.weight
    return evaluator_for(maze, neurons), weights.reshape(len(genomes), -1)


def generations(maze: str, seed: int, by_novelty: bool = True) -> Iterator[tuple[list[Any], Any]]:
    """Each generation's genomes and how they ended, for as long as the caller asks."""
    parts = neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation
    config = neat.Config(neat.DefaultGenome, *parts, Path(__file__).with_name("novelty.ini"))
    population = neat.Population(config, seed=seed)
    archive = np.empty((0, 2))
    while True:
        genomes = list(population.population.values())
        evaluator, rows = as_matrices(genomes, maze)
        ended = evaluator.evaluate(rows, fields=["pose", "goal_distance", "outcome"])
        yield genomes, ended
        scores = -ended["goal_distance"][:, 0]
        if by_novelty:
            ends = ended["pose"][:, 0, :2]
            distances, _ = KDTree(np.vstack([ends, archive])).query(ends, 1 + NEIGHBOURS)
            scores = distances[:, 1:].mean(axis=1)
            archive = np.vstack([archive, ends[np.argsort(scores)[-ARCHIVED:]]])
        for genome, score in zip(genomes, scores.tolist(), strict=True):
            genome.fitness = score
        population.run(lambda *_: None, 1)  # breeds from the fitnesses that are already set


def main() -> None:
    ends = []
    search = generations("hard-maze", seed=0)
    for _ in tqdm(range(int(sys.argv[1]) if sys.argv[1:] else 1000), unit="generation"):
        genomes, ended = next(search)
        ends.append(ended["pose"][:, 0, :2])
        if (ended["outcome"] == "success").any():
            break
    evaluator, [best] = as_matrices([genomes[ended["goal_distance"].argmin()]], "hard-maze")
    session = evaluator.open(best, name="novelty search")
    outcome = session.finish().fields["outcome"]

    path = session.trace("pose")["pose"]
    x, y = np.vstack(ends).T
    plt.scatter(x, y, s=1, alpha=0.3, label="where each robot ended")
    plt.plot(path["x"], path["y"], "C1", label="the best robot")
    plt.plot(*session["scene"]["walls"].reshape(-1, 2, 2).T, "k")
    plt.axis("equal")
    plt.legend()
    plt.savefig("novelty.png")
    print(f"{outcome} after {250 * len(ends):,} evaluations. See novelty.png, and {session.link()}")


if __name__ == "__main__":
    main()
