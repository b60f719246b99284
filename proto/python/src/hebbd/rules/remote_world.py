"""Asks the daemon what a world offers a rule."""

from __future__ import annotations

import ast
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ..errors import InvalidParams
from ..values import Json
from .interface import Interface

if TYPE_CHECKING:
    from ..client import Client, Map
    from ..session import Session
    from .compiling import Controller


def interface_of(session: Session, world: str) -> Interface:
    """What a rule would be given in the place of this `client` session."""
    seen = session.observe(["interface", "action_space"])
    space, sensors = seen["action_space"], seen["interface"]["sensors"]
    return Interface(
        world,
        seen["interface"]["params"],
        {name: slice(int(start), int(stop)) for name, (start, stop) in sensors.items()},
        int(space["high"]) + 1 if space["discrete"] else space["size"],
        space["discrete"],
    )


class RemoteWorld:
    """One of the daemon's worlds on one map, and what it offers a rule."""

    def __init__(self, client: Client, name: str, map: Map | None = None) -> None:
        self.client, self.name, self.map = client, name, map
        self.controllers = {
            controller["name"]: {param["name"]: param for param in controller["params"]}
            for controller in client.world(name)["controllers"]
        }
        self.params: dict[str, Json] = self.controllers["client"]

    def select_params(self, params: Mapping[str, Any]) -> Json:
        """Those of the parameters that belong to the world."""
        return {name: value for name, value in params.items() if name in self.params}

    def parameters_of(self, controller: str | Mapping[str, Any]) -> set[str]:
        """The names of all the parameters that a controller takes, including the world's."""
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

    def interface(self, params: Mapping[str, Any]) -> Interface:
        try:
            session = self.session("client", self.select_params(params))
        except InvalidParams as refusal:  # it names `client`, which the user did not give
            refusal.args = (re.sub(r"^client\b", "the rule", str(refusal)), *refusal.args[1:])
            raise
        with session:
            return interface_of(session, self.name)
