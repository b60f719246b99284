"""Does an autoencoder that grows deeper as it learns find its way past more forks?"""

import argparse
from typing import Any

import hebbd
import numpy as np
from evolved_raahn import FEATURES, NAMES, EvolvedRaahn, of_length_one
from measuring import CHOOSING_TRACKS, mean_with_interval, print_table
from tqdm import tqdm

DEEPEST = 3
REVIEW_STEPS = 500  # of the autoencoder, between two looks at its error
# The depth at birth, the greatest depth, and whether the features learn.
NETWORKS = {
    "1 layer": [1, 1, 1],
    "2 layers": [2, 2, 1],
    "3 layers": [3, 3, 1],
    "1 random layer": [1, 1, 0],
    "grows from 1 to 3": [1, 3, 1],
}


class Growing(EvolvedRaahn):
    """A stack of autoencoders, which gains a layer when the top one's error has stopped falling.

    The output reads every layer that exists, so growing loses nothing that was learned.
    """

    def __init__(self, trial: hebbd.Trial) -> None:
        super().__init__(trial)
        self.shape = np.ones(3)  # a row of NETWORKS
        self._depth = self.shape[0]
        spread = self.constant("encoder_spread")
        shape = (FEATURES, FEATURES)
        upper = [spread * trial.random.uniform(-1, 1, shape) for _ in range(DEEPEST - 1)]
        self._encoders = [self._encoder.copy(), *upper]
        self._layer_thresholds = [np.zeros(FEATURES) for _ in range(DEEPEST)]
        self._weights, self._trace = np.zeros(DEEPEST * FEATURES), np.zeros(DEEPEST * FEATURES)
        self._error, self._steps = 0.0, 0
        self._last_error: Any = 1e9

    def layers(self, view: Any) -> list[tuple[Any, Any]]:
        """Each layer's inputs and features."""
        found, inputs = [], view
        for encoder, thresholds in zip(self._encoders, self._layer_thresholds, strict=True):
            features = self.compete(inputs @ encoder - thresholds)
            found.append((inputs, features))
            inputs = of_length_one(features)
        return found

    def joined(self, layers: list[tuple[Any, Any]]) -> Any:
        """A layer that does not exist yet is silent."""
        return np.concatenate([(i < self._depth) * layer[1] for i, layer in enumerate(layers)])

    def encode(self, view: Any) -> Any:
        return self.joined(self.layers(view))

    def train_autoencoder(self, view: Any) -> Any:
        layers = self.layers(view)
        for i, (inputs, features) in enumerate(layers):
            error = inputs - self._encoders[i] @ features
            self._error += (i == self._depth - 1) * (error @ error)
            exists = i < self._depth
            self._layer_thresholds[i] += exists * self.threshold_change(features)
            learning = self.shape[2] * exists * features
            self._encoders[i] += self.encoder_change(self._encoders[i], inputs, learning)
        self._steps += 1
        if self._steps % REVIEW_STEPS == 0:
            grows = (self._error > 0.9 * self._last_error) & (self._depth < self.shape[1])
            self._depth = self._depth + grows
            self._last_error = np.where(grows, 1e9, self._error)
            self._error = 0.0
        return self.joined(layers)


GENES = [0.0] * len(NAMES)  # the first guesses


def clean_laps(evaluator: hebbd.Evaluator, detours: int, tracks: range) -> Any:
    """Shaped (networks, tracks): the percent of three trials that lap with no crash or detour."""
    genomes = [GENES + shape for shape in NETWORKS.values()]
    found = []
    for track in tqdm(tracks, unit="track", leave=False):
        params = {"track_seed": track, "track_detours": detours}
        params |= {"optimal_laps": 1, "eval_ticks": 1000 * detours}  # a lap, and a sixth to spare
        ended = evaluator.evaluate(
            genomes, range(3 * track, 3 * track + 3), "outcome", params=params
        )
        found.append(100 * np.mean(ended["outcome"] == "optimal", axis=1))
    return np.transpose(found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tracks", type=int, default=80, help="how many of each kind")
    parser.add_argument("--detours", type=int, nargs="+", default=[2, 3, 4])
    options = parser.parse_args()
    tracks = range(CHOOSING_TRACKS, CHOOSING_TRACKS + options.tracks)

    evaluator = hebbd.Evaluator(Growing, "maze", map="generated", genes=["genes", "shape"])
    columns = [clean_laps(evaluator, detours, tracks) for detours in options.detours]
    rows = [[name, *[mean_with_interval(x[i]) for x in columns]] for i, name in enumerate(NETWORKS)]
    rows.append(["growing less 1 layer", *[mean_with_interval(x[-1] - x[0]) for x in columns]])
    print_table(["", *[f"{detours} detours" for detours in options.detours]], rows)

    session = evaluator.open(
        GENES + NETWORKS["grows from 1 to 3"], params={"track_seed": tracks[0]}
    )
    depths = [session.step(ticks=2000, fields="state").fields["state"]["_depth"] for _ in range(15)]
    print(f"\nOne robot's depth after each 2,000 ticks: {depths}\n{session.link()}")


if __name__ == "__main__":
    main()
