"""From a rule's class to the `controller` that the daemon takes."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ..errors import InvalidParams, Limit
from ..values import Json, given, plain_params
from .base import Rule, check_names, check_world, is_number, is_rule, parameters, world_defaults
from .interface import Interface
from .original import original_text
from .remote_world import RemoteWorld, interface_of

if TYPE_CHECKING:
    from ..client import Client, Map
    from ..lowering import Lowered
    from ..session import Session

# A built-in's name, a stored rule's name, {"source": TEXT}, or a class.
Controller = str | Mapping[str, Any] | type[Rule]


@dataclass
class Compiled:
    lowered: Lowered
    controller: Json
    params: Json  # the given ones, without those that the daemon cannot hold, such as strings

    def error(self, refusal: InvalidParams | Limit) -> Exception:
        """The daemon's refusal of the lowered text, as an error at the user's own line."""
        found = re.search(r"line (\d+), column \d+: (.*)", str(refusal), re.S)
        if found:
            return self.lowered.error(found[2], int(found[1]))
        return self.lowered.error(str(refusal), None) if refusal.field == "controller" else refusal

    def check_network(self, names: Collection[str]) -> None:
        """Refuses a value for an attribute that the rule would overwrite when it first sets it.

        A whole network from another session is fine, since its `form` says which attributes are
        set.
        """
        late = self.lowered.late.intersection(names)
        if late and "form" not in names:
            raise ValueError(
                f"{min(late)} cannot be given a value, because __init__ leaves it unset or None; "
                "set it to a number or an array there"
            )

    def check(self, world: RemoteWorld) -> None:
        try:
            world.session(self.controller, self.params).delete()
        except (InvalidParams, Limit) as refusal:
            raise self.error(refusal) from None


def compile_for(rule: type[Rule], interface: Interface, params: Mapping[str, Any]) -> Compiled:
    from ..lowering import lower  # only when needed, to keep `import hebbd` quick

    check_world(rule, interface.world)
    check_names(rule)
    params, defaults = plain_params(params), parameters(rule)
    own = {name: value for name, value in params.items() if name in defaults}
    lowered = lower(rule, interface, own, world_defaults(rule))
    sent = {name: value for name, value in params.items() if name not in own or is_number(value)}
    return Compiled(lowered, given(source=lowered.source, original=original_text(rule)), sent)


def compile_in(world: RemoteWorld, rule: type[Rule], params: Mapping[str, Any] | None) -> Compiled:
    params = params or {}
    compiled = compile_for(rule, world.interface({**world_defaults(rule), **params}), params)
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
    compiled = compile_in(RemoteWorld(client, world, map), controller, params)
    for names in networks:
        compiled.check_network(names)
    return {"controller": compiled.controller, "params": compiled.params}


def resolve_for_fork(client: Client, session: Session, rule: type[Rule], changes: Json) -> Json:
    """As `resolve`, for a fork of the session, which stays in the session's world."""
    world = RemoteWorld(client, session.describe()["world"])
    asked = plain_params(changes.get("params"))
    as_client: Json = changes | {"controller": "client", "params": world.select_params(asked)}
    with session.fork(**as_client, temporary=True) as probe:
        interface = interface_of(probe, world.name)
    compiled = compile_for(rule, interface, asked)
    # The text works only with these values, and the fork would otherwise inherit the session's.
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
    """Translates the class into the simpler Python that the daemon compiles, and returns the text.

    Raises CompileError, which gives the line at fault.
    """
    from ..client import connect

    if not is_rule(rule):
        raise TypeError(f"compile takes a subclass of hebbd.Rule, and not {rule!r}")
    if client is None:
        with connect() as client:
            return compile(rule, world, params, map, client)
    return compile_in(
        RemoteWorld(client, world, client.resolve_map(map)), rule, params
    ).lowered.source
