"""A client of the daemon, which creates and finds sessions, groups, experiments and rules."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from .address import Locator
from .connection import Connection
from .errors import CompileError, InvalidParams, NotFound
from .experiment import Experiment
from .group import Group
from .map_files import FilePath, read_map, resolve_map
from .map_files import Map as Map
from .results import Results, SavedResults
from .rules.base import Rule, world_of
from .rules.compiling import Controller, compile_in, resolve
from .rules.remote_world import RemoteWorld
from .rules.variants import expand
from .session import Session
from .specs import has_classes, list_variants, set_params, spec_of
from .values import Json, Schedule, given
from .worlds import DEFAULT_WORLD

Network = Mapping[str, ArrayLike]

# A method with one of these verbs changes nothing, so it is sent again if the connection breaks.
_READ_ONLY_VERBS = (
    "check",
    "convert",
    "discover",
    "evaluate",
    "export",
    "get",
    "identity",
    "info",
    "list",
    "names",
    "observe",
    "report",
    "results",
    "specs",
    "status",
    "trace",
    "trial",
)


def _named(things: Iterable[Json], name: str, kind: str) -> Json:
    for thing in things:
        if thing["name"] == name:
            return thing
    raise NotFound(f"there is no {kind} {name!r}")


def connect(
    url: str | None = None,
    token: str | None = None,
    *,
    data: Path | str | None = None,
    patience: float = 30,
) -> Client:
    """Connects to the daemon at `url`, or else at HEBBD_URL, or else to your own local daemon.

    The local daemon is started if it is not running. `data` chooses another data folder for it.
    If the connection breaks later, a call waits up to `patience` seconds for the daemon to return.
    """
    connection = Connection(Locator.of(url, token, data), patience)
    connection.open()
    return Client(connection)


class Client:
    """Made by `connect`. Threads may share it, and it can be given to other processes."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def __repr__(self) -> str:
        locate, address = self._connection.locate, self._connection.address
        return f"<hebbd.Client of {address.page if address else locate.url or locate.folder}>"

    def __enter__(self) -> Client:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Closes the connection, and deletes nothing. A later call connects again."""
        self._connection.close()

    @property
    def url(self) -> str:
        """The address of the daemon's web page."""
        return self._connection.page

    @property
    def connection(self) -> Connection:
        """The connection underneath. It is meant for this package's other classes."""
        return self._connection

    @property
    def patience(self) -> float:
        """For how many seconds a call waits for a daemon that has gone."""
        return self._connection.patience

    @patience.setter
    def patience(self, seconds: float) -> None:
        self._connection.patience = seconds

    def call(self, method: str, /, **params: Any) -> Json:
        """Calls any method of the protocol, and returns its result as plain JSON."""
        is_read_only = method.rpartition(".")[2] in _READ_ONLY_VERBS
        return self._connection.call(method, params, repeatable=is_read_only)

    def info(self) -> Json:
        """The version, the limits, and each world's controllers, parameters and fields."""
        return self.call("server.info")

    def world(self, name: str) -> Json:
        """One world's part of `info`."""
        return _named(self.info()["worlds"], name, "world")

    def controller(self, world: str, name: str) -> Json:
        """One controller's part of `info`."""
        return _named(self.world(world)["controllers"], name, "controller")

    def read_map(self, path: FilePath, *, columns: Mapping[str, str | None] | None = None) -> Json:
        """Reads a map file in any format, and returns it as hebbd's JSON, which `map=` takes.

        `columns` gives the column titles of a table of readings, such as {"heading_deg": "phi"}.
        """
        return read_map(self._connection, path, columns)

    def resolve_map(self, map: Map | None) -> Map | None:
        """Reads the map if it is a path. A name or a map in JSON is returned as it is."""
        return resolve_map(self._connection, map)

    def create(
        self,
        world: str | None = None,
        controller: Controller | None = None,
        *,
        map: Map | None = None,
        params: Mapping[str, Any] | None = None,
        schedule: Schedule | None = None,
        seed: int | None = None,
        network: Network | None = None,
        recording: Json | None = None,
        name: str | None = None,
        temporary: bool = False,
    ) -> Session:
        """Creates a session in a world, such as "maze", or from a recording of Session.export.

        The controller is a name or a Rule class. With "client", you send the actions.
        """
        map = self.resolve_map(map)
        spec = resolve(self, world, controller, params, map, [network or ()])
        spec |= given(world=world, map=map, seed=seed, schedule=schedule)
        spec |= given(network=network, recording=recording, name=name, temporary=temporary)
        made = self.call("session.create", **spec)
        return Session(self._connection, made["session"], temporary, made["tick"])

    def create_group(
        self,
        world: str,
        controller: Controller | None = None,
        *,
        count: int,
        map: Map | None = None,
        params: Mapping[str, Any] | None = None,
        schedule: Schedule | None = None,
        seed: int | None = None,
        networks: Sequence[Network] | None = None,
        name: str | None = None,
        temporary: bool = False,
    ) -> Group:
        """Creates `count` sessions that are stepped together. Member i gets the seed `seed` + i."""
        map = self.resolve_map(map)
        spec = resolve(self, world, controller, params, map, networks or ())
        spec |= given(map=map, seed=seed, networks=networks, schedule=schedule)
        spec |= given(world=world, count=count, name=name, temporary=temporary, encoding="base64")
        return Group(self._connection, self.call("group.create", **spec), temporary)

    def start(
        self,
        experiment: str | Mapping[str, Any],
        *,
        trials: int | None = None,
        seed: int | None = None,
        params: Mapping[str, Any] | None = None,
        map: Map | None = None,
        schedule: Schedule | None = None,
    ) -> Experiment:
        """Starts a built-in experiment by name, or a spec. A list in `params` is swept.

        You may give a Rule class in place of any controller's name, if the class compiles.
        """
        if has_classes(experiment, params):
            spec = spec_of(self, experiment) | given(map=map, schedule=schedule)
            changes = dict(params or {})
            list_variants(self, spec, changes)
            set_params(spec, changes)
            return self.start(expand(self, spec, native=True)[0], trials=trials, seed=seed)
        which = {"name" if isinstance(experiment, str) else "spec": experiment}
        changes = given(trials=trials, seed=seed, params=params, map=self.resolve_map(map))
        changes |= given(schedule=schedule)
        return Experiment(self, self.call("experiment.start", **which, **changes)["experiment"])

    def put_rule(
        self,
        name: str,
        rule: type[Rule] | str,
        world: str | None = None,
        *,
        map: Map | None = None,
        params: Mapping[str, Any] | None = None,
        replace: bool = False,
    ) -> None:
        """Stores a rule class, or its compiled text. `name` can then be used as a controller's.

        A class is compiled for one world, by default the maze, with that map and those parameters.
        """
        map = self.resolve_map(map)
        text: Json = {"source": rule}
        if not isinstance(rule, str):
            world = world or world_of(rule) or DEFAULT_WORLD
            compiled = compile_in(RemoteWorld(self, world, map), rule, params)
            text, params = compiled.controller, compiled.params
        where = given(world=world, map=map, params=params)
        self.call("rule.put", name=name, replace=replace, **text, **where)

    def rule(self, name: str) -> Json:
        """A stored or library rule, with its `source`, and the `original` class if it has one."""
        return self.call("rule.get", name=name)

    def rules(self) -> list[Json]:
        """The name and owner of each of the library's rules, and then of the stored ones."""
        return list(self.call("rule.list")["rules"])

    def delete_rule(self, name: str) -> None:
        """Deletes a stored rule. Sessions and experiments that use it keep their own copy."""
        self.call("rule.delete", name=name)

    def check_rule(
        self,
        source: str,
        world: str | None = None,
        *,
        map: Map | None = None,
        params: Mapping[str, Any] | None = None,
    ) -> Json:
        """Compiles a rule's text and describes its parameters and state, or raises CompileError."""
        where = given(world=world, map=self.resolve_map(map), params=params)
        found = self.call("rule.check", source=source, **where)
        if error := found.pop("error"):
            reason = re.sub(r"^line \d+, column \d+: ", "", error["message"])
            raise CompileError(reason, line=error["line"] or None)
        return found

    def session(self, id: str) -> Session:
        """Finds a session by its id."""
        found = self.call("session.get", session=id)
        return Session(self._connection, id, found["temporary"])

    def group(self, id: str) -> Group:
        """Finds a group by its id."""
        found = self.call("group.get", group=id)
        return Group(self._connection, found, found["temporary"])

    def experiment(self, which: str) -> Experiment:
        """Finds an experiment by its id, or else the newest one of that name."""
        try:
            found = self.call("experiment.status", experiment=which)
        except (NotFound, InvalidParams):
            found = _named(self.experiments(), which, "experiment")
        return Experiment(self, found["experiment"])

    def load(self, folder: Path | str) -> Results:
        """Reads the results that `hebbd run` or Results.save wrote to a folder."""
        return SavedResults(self, Path(folder))

    def sessions(self) -> Iterator[Json]:
        """A summary of each session that you can see, the newest first."""
        return self._pages("session")

    def groups(self) -> Iterator[Json]:
        """A summary of each group that you can see, the newest first."""
        return self._pages("group")

    def experiments(self) -> Iterator[Json]:
        """A summary of each experiment that you can see, the newest first."""
        return self._pages("experiment")

    def _pages(self, kind: str) -> Iterator[Json]:
        page = self.call(f"{kind}.list")
        yield from page[f"{kind}s"]
        while page["next"]:
            page = self.call(f"{kind}.list", after=page["next"])
            yield from page[f"{kind}s"]
