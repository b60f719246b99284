"""Map files on this computer, made ready for a daemon, which never opens a path itself."""

import os
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from typing import Any

from pybase64 import b64encode_as_string

from .connection import Connection
from .values import Json, given

FilePath = str | os.PathLike[str]
Map = FilePath | Mapping[str, Any]


def is_file_name(name: FilePath) -> bool:
    """A plain word is always the name of a map on the daemon, even if a file has that name."""
    if not isinstance(name, str):
        return True
    return ("." in name or os.sep in name) and os.path.isfile(os.path.expanduser(name))


def _picture_of(path: Path, content: bytes) -> Path | None:
    """The picture that a ROS map names. The daemon explains any fault in the YAML."""
    if path.suffix.lower() not in (".yaml", ".yml"):
        return None
    import yaml  # only when needed, since it is slow to import

    try:
        keys = yaml.load(content.replace(b"\t", b" "), yaml.BaseLoader)  # ROS allows tabs
    except yaml.YAMLError:
        return None
    name = keys.get("image") if isinstance(keys, dict) else None
    if not name or not isinstance(name, str):
        return None
    named = path.parent / name
    # map_saver often writes an absolute path, which is wrong once the map has been copied.
    return named if os.path.exists(named) else path.parent / PureWindowsPath(name).name


def file_params(file: FilePath) -> Json:
    """The parameters with which map.convert and map.put take this file."""
    path = Path(file).expanduser()
    content = path.read_bytes()
    params = {"file": b64encode_as_string(content)}
    if picture := _picture_of(path, content):
        params["picture"] = b64encode_as_string(picture.read_bytes())
    return params


def read_map(
    connection: Connection, file: FilePath, columns: Mapping[str, str | None] | None = None
) -> Json:
    params = file_params(file) | given(columns=columns)
    return dict(connection.call("map.convert", params)["map"])


def resolve_map(connection: Connection, map: Map | None) -> Map | None:
    if map is None or isinstance(map, Mapping) or not is_file_name(map):
        return map
    return read_map(connection, map)
