"""Looks into a data folder's store, or changes it behind the daemon's back."""

import shutil
import sqlite3
from contextlib import closing

from daemon import hebbd


def query(folder, sql):
    with closing(sqlite3.connect(folder / "hebbd.sqlite", isolation_level=None)) as database:
        return database.execute(sql).fetchall()


def edit_store(folder, sql):
    """Changes a store that no daemon is using, and then gives its pages their checksums again."""
    query(folder, sql)
    copy = folder.with_name(f"{folder.name}-edited")
    hebbd("backup", "--data", folder, "--out", copy, "--ignore-checksums")
    for stale in folder.glob("hebbd.sqlite-*"):
        stale.unlink()
    (copy / "hebbd.sqlite").replace(folder / "hebbd.sqlite")
    shutil.rmtree(copy)
