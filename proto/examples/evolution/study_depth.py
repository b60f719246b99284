"""Does an autoencoder that grows deeper as it learns find its way past more forks?"""

import argparse
from typing import Any

import hebbd
import numpy as np
from measuring import CHOOSING_TRACKS, mean_with_interval, print_table
from study_raahn import CRUMBS, FEATURES, EvolvedRaahn, logistic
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
        # An upper layer's inputs vary less than the crumbs do, so its weights start larger.
        upper = [trial.random.uniform(-1, 1, (FEATURES, FEATURES)) for _ in range(DEEPEST - 1)]
        self._encoders = [self._encoder.copy(), *upper]
        self._biases = [np.zeros(size) for size in [CRUMBS] + [FEATURES] * (DEEPEST - 1)]
        self._weights, self._trace = np.zeros(DEEPEST * FEATURES), np.zeros(DEEPEST * FEATURES)
        self._usual = np.full(DEEPEST * FEATURES, 0.5)
        self._error, self._steps = 0.0, 0
        self._last_error: Any = 1e9

    def layers(self, crumbs: Any) -> list[Any]:
        found = [logistic((crumbs - self.constant("crumb_offset")) @ self._encoders[0])]
        for encoder in self._encoders[1:]:
            found.append(logistic((found[-1] - 0.5) @ encoder))
        return found

    def joined(self, layers: list[Any]) -> Any:
        """A layer that does not exist yet is at rest."""
        return np.concatenate([np.where(i < self._depth, x, 0.5) for i, x in enumerate(layers)])

    def encode(self, crumbs: Any) -> Any:
        return self.joined(self.layers(crumbs))

    def train_autoencoder(self, crumbs: Any) -> Any:
        layers = self.layers(crumbs)
        for i, (inputs, features) in enumerate(zip([crumbs, *layers[:-1]], layers, strict=True)):
            error = inputs - logistic(self._encoders[i] @ features + self._biases[i])
            self._error += (i == self._depth - 1) * (error @ error)
            error *= self.shape[2] * (i < self._depth)
            self._encoders[i] += np.outer(self.constant("encoder_rate") * error, features)
            self._biases[i] += self.constant("decoder_rate") * error
        self._steps += 1
        if self._steps % REVIEW_STEPS == 0:
            grows = (self._error > 0.9 * self._last_error) & (self._depth < self.shape[1])
            self._depth = self._depth + grows
            self._last_error = np.where(grows, 1e9, self._error)
            self._error = 0.0
        return self.joined(layers)


# The first guesses of study_raahn.py, which its search did not improve on.
GENES = [0.0] * 12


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
    print(f"\nOne robot's depth after each 2,000 ticks: {depths}\n{session.url}")


if __name__ == "__main__":
    main()
