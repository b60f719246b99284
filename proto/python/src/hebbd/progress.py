"""Progress bars."""

import warnings
from typing import Any


def trials_bar(name: str, total: int, shown: bool) -> Any:
    """A tqdm bar. The library is imported only now, since that is slow."""
    with warnings.catch_warnings():
        # In a notebook with no widgets it gives a warning, but its plain bar works there.
        warnings.filterwarnings("ignore", "IProgress not found")
        from tqdm.auto import tqdm

    return tqdm(desc=name, total=total, unit="trial", disable=not shown)
