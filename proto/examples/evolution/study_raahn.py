"""Evolves RAAHN's two learning rules, and tests them on new tracks under the paper's protocol."""

import argparse
from typing import Any

import hebbd
import numpy as np
from evolved_raahn import SHORT_TRAINING, EvolvedRaahn
from measuring import CHOOSING_TRACKS, evolve, percent_with_interval, print_table
from tqdm import tqdm

# The search's trials are a quarter as long as the paper's, so it can afford four times as many.
SHORT_TRIAL = {"train_ticks": SHORT_TRAINING, "eval_ticks": 5200, "optimal_laps": 2}


def evolved(params: dict[str, Any], run: int, generations: int) -> Any:
    evaluator = hebbd.Evaluator(EvolvedRaahn, "maze", map="generated", params=params | SHORT_TRIAL)

    # Credit for passing one fork of two would select a robot that always keeps to one side.
    def score(genomes: Any, track: int) -> Any:
        return is_optimal(evaluator, genomes, track)

    start = evaluator.initial
    return evolve(score, start, 0.5, seed=run, generations=generations, genomes=256, tracks=4)


def is_optimal(evaluator: hebbd.Evaluator, genomes: Any, track: int) -> Any:
    ended = evaluator.evaluate(genomes, track, "outcome", params={"track_seed": track})
    return ended["outcome"][:, 0] == "optimal"


def percents(evaluator: hebbd.Evaluator, genomes: Any, tracks: range) -> list[str]:
    bar = tqdm(tracks, unit="track", leave=False)
    found = np.transpose([is_optimal(evaluator, genomes, track) for track in bar])
    return [percent_with_interval(optimal) for optimal in found]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2)
    parser.add_argument("--generations", type=int, default=50)
    parser.add_argument("--tracks", type=int, default=1000, help="how many to measure on")
    options = parser.parse_args()
    tracks = range(CHOOSING_TRACKS, CHOOSING_TRACKS + options.tracks)

    columns = {}
    for kind, learns in ("Autoencoder", True), ("Random features", False):
        params = {"learns_features": learns}
        genomes = [evolved(params, run, options.generations) for run in range(options.runs)]
        print(f"{kind}: the genes are", np.round(genomes, 2).tolist(), flush=True)
        evaluator = hebbd.Evaluator(EvolvedRaahn, "maze", map="generated", params=params)
        columns[kind] = percents(evaluator, [evaluator.initial, *genomes], tracks)

    names = ["before evolution", *[f"run {run}" for run in range(options.runs)]]
    rows = [*zip(names, *columns.values(), strict=True)]
    raahn = hebbd.Evaluator("raahn", "maze", map="generated", genes="hebb_rate")
    rows.append(("the built-in raahn", *percents(raahn, raahn.initial, tracks), ""))
    print_table(["Optimal, percent", *columns], rows)


if __name__ == "__main__":
    main()
