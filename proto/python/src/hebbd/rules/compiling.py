"""From a rule's class to the `controller` that the daemon takes."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import InvalidParams, Limit
from ..values import Json, given
from .base import ArenaRule, MazeRule, Rule, check_names, is_number, is_rule, parameters
from .original import original_text
from .setting import Setting

if TYPE_CHECKING:
    from ..client import Client, Map
    from ..lowering import Lowered
    from ..session import Session

# A built-in's name, a stored rule's name, {"source": TEXT}, or a class.
Controller = str | Mapping[str, Any] | type[Rule]

_PAPERS_TRAINING = 30_000


def plain_params(params: Mapping[str, Any] | None) -> Json:
    return {
        name: value.item() if isinstance(value, np.generic) else value
        for name, value in (params or {}).items()
    }


def world_defaults(rule: type[Rule]) -> Json:
    own = plain_params(rule.world_params)
    return {"train_ticks": _PAPERS_TRAINING} | own if issubclass(rule, MazeRule) else own


def world_of(rule: type[Rule]) -> str | None:
    """None if it can run in any."""
    if issubclass(rule, MazeRule):
        return "maze"
    return "arena" if issubclass(rule, ArenaRule) else None


def setting_of(session: Session, world: str) -> Setting:
    """Of a `client` session."""
    seen = session.observe(["interface", "action_space"])
    space, sensors = seen["action_space"], seen["interface"]["sensors"]
    return Setting(
        world,
        seen["interface"]["params"],
        {name: slice(int(start), int(stop)) for name, (start, stop) in sensors.items()},
        int(space["high"]) + 1 if space["discrete"] else space["size"],
        space["discrete"],
    )


class World:
    """One of the daemon's worlds on one map, and what it offers a rule."""

    def __init__(self, client: Client, name: str, map: Map | None = None) -> None:
        self.client, self.name, self.map = client, name, map
        self.controllers = {
            controller["name"]: {param["name"]: param for param in controller["params"]}
            for controller in client.world(name)["controllers"]
        }
        self.params: dict[str, Json] = self.controllers["client"]

    def own(self, params: Mapping[str, Any]) -> Json:
        """Those that are the world's."""
        return {name: value for name, value in params.items() if name in self.params}

    def parameters_of(self, controller: str | Mapping[str, Any]) -> set[str]:
        """The names of all that a controller takes, with the world's."""
        if isinstance(controller, str) and controller in self.controllers:
            return set(self.controllers[controller])
        text = self.client.rule(controller) if isinstance(controller, str) else controller
        classes = [x for x in ast.parse(text["source"]).body if isinstance(x, ast.ClassDef)]
        lines = [
            x for one in classes for x in one.body if isinstance(x, ast.Assign | ast.AnnAssign)
        ]
        names = (node for line in lines for node in ast.walk(line) if isinstance(node, ast.Name))
        return {*self.params, *[name.id for name in names if isinstance(name.ctx, ast.Store)]}

    def session(self, controller: Controller, params: Json) -> Session:
        return self.client.create(
            self.name, controller, map=self.map, params=params, seed=0, temporary=True
        )

    def setting(self, params: Mapping[str, Any]) -> Setting:
        try:
            session = self.session("client", self.own(params))
        except InvalidParams as refusal:  # which names the controller that stands in for the rule
            refusal.args = (re.sub(r"^client\b", "the rule", str(refusal)), *refusal.args[1:])
            raise
        with session:
            return setting_of(session, self.name)


@dataclass
class Compiled:
    lowered: Lowered
    controller: Json
    params: Json  # those given, less the ones that only Python can hold

    def error(self, refusal: InvalidParams | Limit) -> Exception:
        """The daemon's refusal of the lowered text, as an error at the user's own line."""
        found = re.search(r"line (\d+), column \d+: (.*)", str(refusal), re.S)
        if found:
            return self.lowered.error(found[2], int(found[1]))
        return self.lowered.error(str(refusal), None) if refusal.field == "controller" else refusal

    def check_network(self, names: Collection[str]) -> None:
        """A whole network, as another session gave it, says in `form` which attributes are set."""
        late = self.lowered.late.intersection(names)
        if late and "form" not in names:
            raise ValueError(
                f"{min(late)} cannot be given a value, because __init__ leaves it unset or None; "
                "give it numbers there"
            )

    def check(self, world: World) -> None:
        try:
            world.session(self.controller, self.params).delete()
        except (InvalidParams, Limit) as refusal:
            raise self.error(refusal) from None


def compile_for(rule: type[Rule], setting: Setting, params: Mapping[str, Any]) -> Compiled:
    from ..lowering import lower  # only when needed, to keep `import hebbd` quick

    if world_of(rule) not in (None, setting.world):
        raise ValueError(f"{rule.__name__} is for the {world_of(rule)}, not the {setting.world}")
    check_names(rule)
    params, defaults = plain_params(params), parameters(rule)
    own = {name: value for name, value in params.items() if name in defaults}
    lowered = lower(rule, setting, own, world_defaults(rule))
    sent = {name: value for name, value in params.items() if name not in own or is_number(value)}
    return Compiled(lowered, given(source=lowered.source, original=original_text(rule)), sent)


def compile_in(world: World, rule: type[Rule], params: Mapping[str, Any] | None) -> Compiled:
    params = params or {}
    compiled = compile_for(rule, world.setting({**world_defaults(rule), **params}), params)
    compiled.check(world)
    return compiled


def resolve(
    client: Client,
    world: str | None,
    controller: Controller | None,
    params: Mapping[str, Any] | None,
    map: Map | None,
    networks: Iterable[Collection[str]] = (),
) -> Json:
    """The members `controller` and `params` of a call. A class is compiled for that world.

    `networks` has the names in each network that the call gives.
    """
    if controller is None or isinstance(controller, str | Mapping):
        return given(controller=controller, params=params)
    if not is_rule(controller) or world is None:
        raise TypeError(
            "a controller is a name, or a subclass of hebbd.Rule with a world to run in"
        )
    compiled = compile_in(World(client, world, map), controller, params)
    for names in networks:
        compiled.check_network(names)
    return {"controller": compiled.controller, "params": compiled.params}


def resolve_for_fork(client: Client, session: Session, rule: type[Rule], changes: Json) -> Json:
    """The same for a fork, which keeps its original's world."""
    world = World(client, session.describe()["world"])
    asked = plain_params(changes.get("params"))
    as_client: Json = changes | {"controller": "client", "params": world.own(asked)}
    with session.fork(**as_client, temporary=True) as probe:
        setting = setting_of(probe, world.name)
    compiled = compile_for(rule, setting, asked)
    # Or else the fork would keep its original's values of these.
    sizes = {k: v for k, v in parameters(rule).items() if k in compiled.lowered.fixed}
    sizes = {name: value for name, value in sizes.items() if name not in asked and is_number(value)}
    return {"controller": compiled.controller, "params": sizes | compiled.params}


def compile(
    rule: type[Rule],
    world: str,
    params: Mapping[str, Any] | None = None,
    map: Map | None = None,
    client: Client | None = None,
) -> str:
    """The class as text in the core subset, which the daemon has accepted.

    Raises CompileError, which gives the line at fault.
    """
    from ..client import connect

    if not is_rule(rule):
        raise TypeError(f"compile takes a subclass of hebbd.Rule, and not {rule!r}")
    if client is None:
        with connect() as client:
            return compile(rule, world, params, map, client)
    return compile_in(World(client, world, client.resolve_map(map)), rule, params).lowered.source
