"""What the studies share: intervals, tables, and a search over tracks."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import cma
import numpy as np
from scipy import stats
from tqdm import trange

CHOOSING_TRACKS = 1000  # every choice is made on track seeds below this, and measured on others
GROUP = 16  # the genomes that share a track: as many as run at once


def mean_with_interval(values: Any, digits: int = 0) -> str:
    """The 95% interval is Student's, so the values must be independent."""
    mean = np.mean(values)
    if len(values) < 2:
        return f"{mean:,.{digits}f}"
    half = stats.sem(values) * stats.t.ppf(0.975, len(values) - 1)
    return f"{mean:,.{digits}f} ± {half:,.{digits}f}"


def percent_with_interval(flags: Any) -> str:
    """The 95% interval is Wilson's."""
    low, high = stats.binomtest(int(np.sum(flags)), len(flags)).proportion_ci(method="wilson")
    return f"{100 * np.mean(flags):.1f} ({100 * low:.1f} to {100 * high:.1f})"


def print_table(titles: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print("\n|", " | ".join(titles), "|")
    print("|---" + "|--:" * (len(titles) - 1) + "|")
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)


def evolve(
    score: Callable[[Any, int], Any],
    start: Any,
    spread: float,
    *,
    seed: int,
    generations: int,
    genomes: int,
    tracks: int,
) -> Any:
    """CMA-ES raises `score(genomes, track_seed)`. Each genome drives on `tracks` tracks.

    Tracks differ more than genomes do. So the genomes drive in small groups, each group on a track
    of its own, and a genome counts only by how far it beats its group.

    It returns the search's last mean. The best genome that it saw was mostly a lucky one.
    """
    options = {"popsize": genomes, "seed": seed + 1, "verbose": -9}  # its seed 0 would be the clock
    search = cma.CMAEvolutionStrategy(start, spread, options)
    random = np.random.default_rng(seed)
    for _ in (bar := trange(generations, unit="generation", leave=False)):
        population = np.array(search.ask())
        totals, leads = np.zeros(genomes), np.zeros(genomes)
        for _ in range(tracks):
            for group in random.permutation(genomes).reshape(-1, GROUP):
                scores = score(population[group], int(random.integers(CHOOSING_TRACKS)))
                totals[group] += scores
                leads[group] += scores - scores.mean()
        search.tell(list(population), (-leads).tolist())
        bar.set_postfix(mean=totals.mean() / tracks)
    return search.result.xfavorite
