"""What the studies share: intervals, tables, and a search over tracks."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import cma
import numpy as np
from scipy import stats
from tqdm import trange

CHOOSING_TRACKS = 1000  # every choice is made on track seeds below this, and measured on others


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
    tracks: int,
) -> Any:
    """CMA-ES raises `score(genomes, track_seed)`, on new tracks in each generation.

    It returns the search's last mean. The best genome that it saw was mostly a lucky one.
    """
    options = {"popsize": 32, "seed": seed + 1, "verbose": -9}  # its seed 0 would be the clock
    search = cma.CMAEvolutionStrategy(start, spread, options)
    random = np.random.default_rng(seed)
    for _ in (bar := trange(generations, unit="generation", leave=False)):
        genomes = search.ask()
        chosen = random.choice(CHOOSING_TRACKS, tracks, replace=False).tolist()
        scores = np.mean([score(genomes, track) for track in chosen], axis=0, dtype=float)
        search.tell(genomes, (-scores).tolist())
        bar.set_postfix(mean=scores.mean())
    return search.result.xfavorite
