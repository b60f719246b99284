"""Makes one trial of an experiment again, as a session."""

from __future__ import annotations

import itertools
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from .session import Session
from .values import Floats, Json

if TYPE_CHECKING:
    from .client import Client


def run_trial(client: Client, create: Json, episodes: int) -> Session:
    session = client.create(**create)
    session.finish()
    for _ in range(1, episodes):
        session.reset(keep_weights=True)
        session.finish()
    return session


@dataclass
class Replay:
    """What a rule that ran in Python did in one trial."""

    create: Json
    episodes: list[tuple[int, Floats]]  # the autopilot's ticks, and then the rule's actions

    def run(self, client: Client, **options: Any) -> Session:
        session = client.create(**self.create, **options)
        for number, (training, actions) in enumerate(self.episodes):
            if number > 0:
                session.reset()
            if training:
                session.step([0] * session["action_space"]["size"], training)
            for action, repeats in itertools.groupby(actions.tolist()):
                session.step(action, len(list(repeats)))
        return session
