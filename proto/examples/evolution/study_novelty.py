"""Lehman and Stanley's table: novelty against fitness, with NEAT, in the medium and hard mazes."""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from itertools import islice

import numpy as np
from measuring import mean_with_interval, print_table
from novelty import generations

# Runs solved of 40, and their mean evaluations.
PUBLISHED = {
    ("medium-maze", "novelty"): "40 of 40; 18,274",
    ("medium-maze", "fitness"): "40 of 40; 56,334",
    ("hard-maze", "novelty"): "39 of 40; 35,109",
    ("hard-maze", "fitness"): "3 of 40",
}


def evaluations_to_solve(maze: str, aim: str, seed: int, limit: int) -> int | None:
    done = 0
    for genomes, ended in islice(generations(maze, seed, aim == "novelty"), limit // 250):
        solved = np.flatnonzero(ended["outcome"] == "success")
        if len(solved):
            return done + int(solved[0]) + 1
        done += len(genomes)
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=40, help="for each row")
    parser.add_argument("--evaluations", type=int, default=250_000, help="the most in one run")
    parser.add_argument("--processes", type=int, help="by default, one for each core")
    options = parser.parse_args()

    # Nearly all the time goes to neat-python's breeding, so the runs are spread over processes.
    found: dict[tuple[str, str], list[int | None]] = {row: [] for row in PUBLISHED}
    with ProcessPoolExecutor(options.processes) as pool:
        runs = {
            (maze, aim, seed): pool.submit(
                evaluations_to_solve, maze, aim, seed, options.evaluations
            )
            for seed in range(options.runs)
            for maze, aim in PUBLISHED
        }
        for (maze, aim, seed), run in runs.items():
            found[maze, aim].append(run.result())
            print(maze, aim, "seed", seed, run.result() or "unsolved", file=sys.stderr)

    rows = []
    for row, counts in found.items():
        solved = [count for count in counts if count]
        mean = mean_with_interval(solved) if solved else ""
        rows.append([*row, f"{len(solved)} of {len(counts)}", mean, PUBLISHED[row]])
    print_table(["Maze", "Search for", "Solved", "Mean evaluations", "Published"], rows)


if __name__ == "__main__":
    main()
