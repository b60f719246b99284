"""How each feature's cost grows: the same work at three sizes, through Python and the command line.

A time is the CPU time of Python, the daemon and any command together. A row's ratio compares the
largest size with the middle one. It is 1 if the cost grows just as the work does, or, for work that
should cost the same at any size, if it does not grow. The page has such rows in `page`.

`breadth.py NAME...` runs only the features whose functions in `features` have those names.
"""

import gc
import importlib
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from features.rig import FEATURES, Feature, Rig, Work
from measure import report

PARTS = "rules", "experiments", "places", "populations", "past", "starting"
TARGET = "< 2"


def measure(feature: Feature) -> None:
    works: dict[str, Work] = {}
    times: dict[str, list[float]] = {}
    megabytes = []
    for size in feature.sizes:
        with tempfile.TemporaryDirectory() as folder, closing(Rig(Path(folder))) as rig:
            for work in feature.works(rig, size):
                works[work.name] = work
                times.setdefault(work.name, []).append(1e3 * rig.seconds(work))
            megabytes.append(rig.added_bytes() / 1e6)

    def row(name: str, figures: list[float], unit: str, grows: bool, why: str = "") -> None:
        small, middle, large = feature.sizes
        ratio = figures[2] / figures[1] / (large / middle if grows else 1)
        work = f"{feature.name.format(f'{large:,}')}: {name}"
        against = f"{middle:,} and {small:,}" + ("" if grows else ", for no growth")
        theirs = f"{figures[1]:.1f} and {figures[0]:.1f} {unit}"
        report(work, f"{figures[2]:.1f} {unit}", against, theirs, ratio, TARGET, why)

    for name, work in works.items():
        row(name, times[name], "ms", work.grows, work.why)
    row("the daemon's peak memory, above an idle one's", megabytes, "MB", grows=True)


def main(names: list[str]) -> None:
    for part in PARTS:
        importlib.import_module(f"features.{part}")
    known = {feature.works.__name__: feature for feature in FEATURES}
    if unknown := set(names) - known.keys():
        sys.exit(f"there is no feature {min(unknown)}; choose from {', '.join(known)}")
    importlib.import_module("pandas")  # or else the first table would pay for it
    gc.freeze()  # a pass over all that was imported would fall on whichever work was running
    for name in names or known:
        measure(known[name])


if __name__ == "__main__":
    main(sys.argv[1:])
