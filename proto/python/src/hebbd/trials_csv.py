"""Reads a trials.csv, and refuses one that no longer agrees with its summary."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from .values import Json


def read_trials(path: Path, summary: Json, numeric_columns: Iterable[str]) -> pd.DataFrame:
    if summary["spec"]["summaries_only"]:
        return pd.DataFrame()
    types = dict.fromkeys(("variant", "hash"), "str")
    try:
        table = pd.read_csv(path, dtype=types, keep_default_na=False, na_values=[""])
        _check(table, summary, numeric_columns)
    except ValueError as fault:
        raise ValueError(f"{path} is not as hebbd wrote it: {fault}") from None
    if "variant" in table:
        # The file has an apostrophe before a name that a spreadsheet would take for a formula.
        names = [variant["name"] for variant in summary["spec"]["variants"]]
        table["variant"] = table.variant.replace({f"'{name}": name for name in names})
    return table


def _check(table: pd.DataFrame, summary: Json, numeric_columns: Iterable[str]) -> None:
    """A spreadsheet may have added a total, dropped rows, or rounded seeds and hashes."""
    for name in *summary["coordinates"], "trial", "seed", "outcome", "hash":
        if name not in table:
            raise ValueError(f"its first line has no {name!r} between commas")
    without_hash = table.index[~table.hash.str.fullmatch("[0-9a-f]{16}", na=False)]
    if len(without_hash):
        raise ValueError(f"row {without_hash[0] + 2} has no trial's hash")
    # While an experiment runs, its file may have more rows than its summary.
    if summary["done"] == summary["total"] and len(table) != summary["done"]:
        raise ValueError(f"it has {len(table)} trials, and the summary {summary['done']}")
    if table.empty:
        return
    if table.seed.dtype.kind != "i":
        raise ValueError("its seeds are not written as whole numbers")
    for name in numeric_columns:
        if name in table and table[name].dtype.kind == "O":
            raise ValueError(f"{name} has a cell that is not a number")
