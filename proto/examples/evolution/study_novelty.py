"""Lehman and Stanley's table: novelty against fitness, with NEAT, in the medium and hard mazes."""

import argparse
import sys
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
    parser.add_argument("--runs", type=int, nargs=4, default=[40] * 4, help="for each row")
    parser.add_argument("--evaluations", type=int, default=250_000, help="the most in one run")
    options = parser.parse_args()

    found: dict[tuple[str, str], list[int | None]] = {row: [] for row in PUBLISHED}
    for seed in range(max(options.runs)):
        for (maze, aim), runs in zip(PUBLISHED, options.runs, strict=True):
            if seed < runs:
                found[maze, aim].append(evaluations_to_solve(maze, aim, seed, options.evaluations))
                print(maze, aim, "seed", seed, found[maze, aim][-1] or "unsolved", file=sys.stderr)

    rows = []
    for row, counts in found.items():
        solved = [count for count in counts if count]
        mean = mean_with_interval(solved) if solved else ""
        rows.append([*row, f"{len(solved)} of {len(counts)}", mean, PUBLISHED[row]])
    print_table(["Maze", "Search for", "Solved", "Mean evaluations", "Published"], rows)


if __name__ == "__main__":
    main()
