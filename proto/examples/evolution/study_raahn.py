"""Evolves RAAHN's two learning rules under the paper's protocol, and tests them on new tracks."""

import argparse
from typing import Any

import hebbd
import numpy as np
from measuring import CHOOSING_TRACKS, evolve, percent_with_interval, print_table
from tqdm import tqdm

RAYS, CRUMBS, FEATURES = 11, 33, 32
STRIDE = 4  # the features are used on every fourth tick, since the view changes slowly

# Each gene is the logarithm of a factor by which it scales one of these. They are first guesses.
CONSTANTS = {
    "ray_rate": 0.2,
    "ray_cap": 3.0,
    "encoder_spread": 0.3,
    "encoder_rate": 0.02,
    "decoder_rate": 0.02,
    "crumb_offset": 0.1,
    "trace_decay": 0.1,
    "trace_rate": 0.02,
    "error_rate": 0.02,
    "hebb_rate": 0.01,
    "gain": 4.0,
    "sharpness": 1.0,
}


def logistic(x: Any) -> Any:
    return 0.5 + 0.5 * np.tanh(0.5 * x)


class EvolvedRaahn(hebbd.Rule):
    """RAAHN with centred features, and with a trace and an error term in its output's rule."""

    world_params = {"train_ticks": 30_000}
    learns_features = True  # False is the control

    def __init__(self, trial: hebbd.Trial) -> None:
        self.genes = np.zeros(len(CONSTANTS))
        self._constants = np.array(list(CONSTANTS.values())) * np.exp(np.clip(self.genes, -5, 5))
        spread = self.constant("encoder_spread")
        self._ray_weights = trial.random.uniform(-0.3, 0.3, RAYS)
        self._encoder = spread * trial.random.uniform(-1, 1, (CRUMBS, FEATURES))
        self._decoder_biases = np.zeros(CRUMBS)
        self._weights, self._trace = np.zeros(FEATURES), np.zeros(FEATURES)
        self._usual = np.full(FEATURES, 0.5)
        self._turns, self._lean, self._ticks = 0.0, 0.0, 0

    def constant(self, name: str) -> Any:
        return self._constants[list(CONSTANTS).index(name)]

    def encode(self, crumbs: Any) -> Any:
        return logistic((crumbs - self.constant("crumb_offset")) @ self._encoder)

    def train_autoencoder(self, crumbs: Any) -> Any:
        """One step of the paper's rule, with tied weights. Returns the features."""
        features = self.encode(crumbs)
        if self.learns_features:
            error = crumbs - logistic(self._encoder @ features + self._decoder_biases)
            self._encoder += np.outer(self.constant("encoder_rate") * error, features)
            self._decoder_biases += self.constant("decoder_rate") * error
        return features

    def centred(self, features: Any) -> Any:
        centred = features - self._usual
        return centred / (np.linalg.norm(centred) + 0.01)

    def act(self, observation: Any) -> Any:
        if self._ticks % STRIDE == 0:
            guide = self._weights @ self.centred(self.encode(observation[RAYS:]))
            self._lean = self.constant("gain") * np.tanh(self.constant("sharpness") * guide)
        self._ticks += 1
        return np.tanh((self._ray_weights @ observation[:RAYS] + self._lean) / 2)

    def learn(self, step: hebbd.Transition) -> None:
        if not step.training:
            return
        turn = step.action[0]
        change = self.constant("ray_rate") * step.modulation * turn
        cap = self.constant("ray_cap")
        rays = 2 * step.observation[:RAYS] - 1
        self._ray_weights = np.clip(self._ray_weights + change * rays, -cap, cap)
        self._turns += turn
        if step.tick % STRIDE != 0:
            return
        features = self.train_autoencoder(step.observation[RAYS:])
        self._usual += 0.003 * (features - self._usual)
        x = self.centred(features)
        self._trace = np.exp(-self.constant("trace_decay")) * self._trace + x
        change = self.constant("trace_rate") * self._turns * self._trace / STRIDE
        change += self.constant("hebb_rate") * step.modulation * turn * x
        change -= self.constant("error_rate") * (self._weights @ x) * x
        self._weights = np.clip(self._weights + change, -100, 100)
        self._turns = 0.0


def forks_passed(ended: dict[str, Any], detours: int = 2) -> Any:
    """Forks at which it kept to the loop, less those at which it did not, over its whole laps."""
    return np.maximum(detours * ended["laps"] - 2 * ended["detours"], 0)


def evolved(evaluator: hebbd.Evaluator, run: int, generations: int) -> Any:
    def score(genomes: Any, track: int) -> Any:
        fields = ["laps", "detours", "outcome"]
        ended = evaluator.evaluate(genomes, track, fields, params={"track_seed": track})
        return (forks_passed(ended) / 10 + (ended["outcome"] == "optimal"))[:, 0]

    return evolve(score, evaluator.initial, 0.7, seed=run, generations=generations, tracks=6)


def is_optimal(evaluator: hebbd.Evaluator, genomes: Any, tracks: range) -> Any:
    """Shaped (genomes, tracks)."""
    ended = [
        evaluator.evaluate(genomes, track, "outcome", params={"track_seed": track})["outcome"]
        for track in tqdm(tracks, unit="track", leave=False)
    ]
    return np.hstack(ended) == "optimal"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2)
    parser.add_argument("--generations", type=int, default=25)
    parser.add_argument("--tracks", type=int, default=300, help="how many to measure on")
    options = parser.parse_args()
    tracks = range(CHOOSING_TRACKS, CHOOSING_TRACKS + options.tracks)

    raahn = hebbd.Evaluator("raahn", "maze", map="generated", genes="hebb_rate")
    rows = [["RAAHN", percent_with_interval(is_optimal(raahn, raahn.initial, tracks)[0])]]
    for kind, learns in ("autoencoder", True), ("random features", False):
        params = {"learns_features": learns}
        evaluator = hebbd.Evaluator(EvolvedRaahn, "maze", map="generated", params=params)
        genomes = [evolved(evaluator, run, options.generations) for run in range(options.runs)]
        print(f"The genes with {kind}:", np.round(genomes, 2).tolist(), flush=True)
        names = ["before evolution", *[f"run {run}" for run in range(options.runs)]]
        found = is_optimal(evaluator, [evaluator.initial, *genomes], tracks)
        for name, optimal in zip(names, found, strict=True):
            rows.append([f"{kind}, {name}", percent_with_interval(optimal)])
    print_table(["", "Optimal, percent"], rows)


if __name__ == "__main__":
    main()
