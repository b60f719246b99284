"""Whole populations in one call, for libraries that search."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Mapping
from contextlib import closing
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .client import Client, connect
from .errors import InvalidParams
from .map_files import Map
from .pipeline import pipelined
from .rules.base import is_rule
from .rules.compiling import Controller, resolve
from .session import Session
from .values import Fields, Floats, Json, Schedule, column, decode_array, given, names
from .worlds import DEFAULT_WORLD

# What one call may carry, well within the daemon's limits on messages, episodes and memory.
_GENES_IN_CALL = 2_000_000
_PARAMETERS_IN_CALL = 500_000  # of those genes; each is up to 25 bytes of JSON
_CELLS_IN_CALL = 200_000  # members x seeds x fields


class _Part(NamedTuple):
    """The episodes of one call."""

    first: int  # the number of its first genome
    rows: Floats
    seeds: list[int]


class Evaluator:
    """Runs an episode for each genome and seed, and reports how each ended.

    A genome is a flat array of `size` numbers. They fill the `genes` in order, row after row. A
    gene is a part of the controller's network, or one of its own live parameters. By default the
    genes are the whole network.

    It can be pickled. Unless it was given a `url`, each copy uses the daemon of its own machine.
    """

    def __init__(
        self,
        controller: Controller,
        world: str = DEFAULT_WORLD,
        map: Map | None = None,
        params: Mapping[str, Any] | None = None,
        schedule: Schedule | None = None,
        genes: Fields | None = None,
        url: str | None = None,
        token: str | None = None,
        *,
        client: Client | None = None,
    ) -> None:
        if client and (url or token):
            raise TypeError("give an Evaluator either a client, or a url and a token")
        self.client = client or connect(url, token)
        map = self.client.resolve_map(map)
        chosen = names(genes)
        self._spec = resolve(self.client, world, controller, params, map, [chosen or ()])
        self._spec |= given(world=world, map=map, schedule=schedule)
        with self.client.create(**self._spec, seed=0, temporary=True) as session:
            found = session.observe(["network", "params"])
        network, settings = found["network"], found["params"]

        if chosen is None and is_rule(controller) and "form" in network:
            raise ValueError(
                "name the genes, since __init__ leaves some attributes unset, None or strings"
            )
        chosen = list(network) if chosen is None else chosen
        _check_genes(chosen, network, settings)
        first = settings | network
        self._parameters = {name for name in chosen if name not in network}
        self.shapes: dict[str, tuple[int, ...]] = {name: np.shape(first[name]) for name in chosen}
        # The genome that the controller starts from by itself, with seed 0.
        self.initial: Floats = np.concatenate([np.ravel(first[name]) for name in chosen]).astype(
            np.float32
        )
        self.size = len(self.initial)

    def __repr__(self) -> str:
        return f"<hebbd.Evaluator of {self.size} numbers: {', '.join(self.shapes)}>"

    def unpack(self, genomes: ArrayLike) -> dict[str, Floats]:
        """Each gene by name and in its own shape, for one genome or for rows of them."""
        values = np.asarray(genomes, np.float32)
        if values.shape[-1:] != (self.size,):
            raise ValueError(self._wrong_shape(values))
        parts, start = {}, 0
        for name, shape in self.shapes.items():
            end = start + math.prod(shape)
            parts[name] = values[..., start:end].reshape(values.shape[:-1] + shape)
            start = end
        return parts

    def evaluate(
        self,
        genomes: ArrayLike,
        seeds: int | Iterable[int] = (0,),
        fields: Fields = "reward",
        *,
        params: Mapping[str, Any] | None = None,
    ) -> dict[str, NDArray[Any]]:
        """An array shaped (genomes, seeds) for each field. `pose` adds an axis: x, y and heading.

        `params` changes some of the world's parameters for this call, such as `track_seed`.
        """
        rows = self._rows(genomes)
        seed_list = list(seeds) if isinstance(seeds, Iterable) else [seeds]
        wanted = names(fields) or []
        if not seed_list or not wanted:
            raise ValueError("an evaluation needs at least one seed and one field")
        spec = self._spec_with(params) | {"fields": wanted, "encoding": "base64"}
        if len(rows) == 0:
            return {name: np.empty(_shape(name, 0, len(seed_list)), np.float32) for name in wanted}

        episodes = _CELLS_IN_CALL // len(wanted)
        members = max(1, min(episodes // len(seed_list), self._most_members()))
        seed_groups = [seed_list[i : i + episodes] for i in range(0, len(seed_list), episodes)]
        parts = [
            _Part(first, rows[first : first + members], group)
            for first in range(0, len(rows), members)
            for group in seed_groups
        ]
        tables = self._run(spec, parts)
        across = len(seed_groups)
        blocks = [_join(tables[i : i + across], axis=1) for i in range(0, len(tables), across)]
        return _join(blocks, axis=0)

    def open(
        self,
        genome: ArrayLike,
        seed: int = 0,
        *,
        params: Mapping[str, Any] | None = None,
        name: str | None = None,
        temporary: bool = False,
    ) -> Session:
        """A session at the start of the same episode that `evaluate` runs with that seed."""
        rows = self._rows(genome)
        if len(rows) != 1:
            raise ValueError(f"open takes one genome, and was given {len(rows)}")
        network = self.unpack(rows[0])
        spec = self._spec_with(params)
        spec["params"] |= {gene: network.pop(gene).item() for gene in self._parameters}
        return self.client.create(
            **spec, network=network or None, seed=seed, name=name, temporary=temporary
        )

    def _wrong_shape(self, values: Floats) -> str:
        parts = ", ".join(f"{math.prod(shape)} for {name}" for name, shape in self.shapes.items())
        return f"a genome is a row of {self.size} numbers ({parts}), not of shape {values.shape}"

    def _rows(self, genomes: ArrayLike) -> Floats:
        with np.errstate(over="ignore"):  # which is reported below, with the genome's number
            values = np.asarray(genomes, np.float32)
        if values.shape in ((0,), (self.size,)):
            values = values.reshape(-1, self.size)
        if values.shape[1:] != (self.size,):
            raise ValueError(self._wrong_shape(values))
        if not np.isfinite(values).all():
            row, place = np.argwhere(~np.isfinite(values))[0]
            raise ValueError(f"number {place} of genome {row} is not a finite float32")
        return values

    def _spec_with(self, params: Mapping[str, Any] | None) -> Json:
        if clashes := self._parameters.intersection(params or ()):
            raise ValueError(f"{min(clashes)} is a gene, so it cannot also be in params")
        return self._spec | {"params": {**self._spec.get("params", {}), **(params or {})}}

    def _most_members(self) -> int:
        """In one call."""
        most = _GENES_IN_CALL // self.size
        if self._parameters:
            return min(most, _PARAMETERS_IN_CALL // len(self._parameters))
        return most

    def _run(self, spec: Json, parts: list[_Part]) -> list[Json]:
        results = pipelined(
            self.client.connection,
            "population.evaluate",
            len(parts),
            lambda number: self._call(spec, parts[number]),
        )
        tables: list[Json] = []
        try:
            with closing(results):
                for part, result in zip(parts, results, strict=True):
                    tables.append(_table(part, result["fields"]))
        except InvalidParams as refusal:
            # The daemon counts the members of this one call.
            first = parts[len(tables)].first
            said = re.sub(r"member (\d+)", lambda at: f"genome {first + int(at[1])}", str(refusal))
            refusal.args = (said.removeprefix("attached."), *refusal.args[1:])
            raise
        return tables

    def _call(self, spec: Json, part: _Part) -> tuple[Json, memoryview | None]:
        """Its parameters and its attachment, which is the genomes themselves where it can be."""
        rows = part.rows
        params = spec | {"count": len(rows), "seeds": part.seeds}
        attached = [name for name in self.shapes if name not in self._parameters]
        if self._parameters:
            genes = self.unpack(rows)
            params["member_params"] = {name: genes[name].tolist() for name in self._parameters}
            if not attached:
                return params, None
            rows = np.hstack([genes[name].reshape(len(rows), -1) for name in attached])
        attachment = np.ascontiguousarray(rows, "<f4").data.cast("B")
        return params | {"attached": attached}, attachment


def _check_genes(genes: list[str], network: Json, settings: Json) -> None:
    if not genes:
        raise ValueError(
            "there is nothing to evolve: name some genes, which are parts of the controller's "
            "network or its parameters"
        )
    for gene in genes:
        if genes.count(gene) > 1:
            raise ValueError(f"{gene} is among the genes twice")
        if gene in network:
            continue
        if gene not in settings:
            parts = ", ".join(network) or "nothing"
            raise ValueError(f"{gene} is neither a parameter nor in the network, which has {parts}")
        if type(settings[gene]) not in (int, float):
            raise ValueError(f"the parameter {gene} is not a number, so it cannot be a gene")


def _shape(field: str, members: int, seeds: int) -> tuple[int, ...]:
    return (members, seeds, 3) if field == "pose" else (members, seeds)


def _table(part: _Part, fields: Json) -> Json:
    return {
        name: _decode(cells).reshape(_shape(name, len(part.rows), len(part.seeds)))
        for name, cells in fields.items()
    }


def _decode(cells: str | list[Any]) -> NDArray[Any]:
    if isinstance(cells, str):
        return decode_array(cells, np.dtype("<f4"))
    values: NDArray[Any] = column(cells)
    return values


def _join(parts: list[Json], axis: int) -> Json:
    if len(parts) == 1:
        return parts[0]
    joined = {}
    for name in parts[0]:
        arrays = [part[name] for part in parts]
        if any(array.dtype == object for array in arrays):
            # A call in which no episode had a string for this field gave it as NaN.
            arrays = [x if x.dtype == object else np.full(x.shape, None) for x in arrays]
        joined[name] = np.concatenate(arrays, axis)
    return joined
