"""What a world offers a rule, as the daemon describes it."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..values import Json
from .base import Trial


@dataclass
class Interface:
    world: str
    params: Json  # all of the world's
    sensors: dict[str, slice]
    action_size: int
    is_discrete: bool
    twin_params: Json = field(default_factory=dict)

    @property
    def observation_size(self) -> int:
        return max(int(part.stop) for part in self.sensors.values())

    @property
    def has_autopilot(self) -> bool:
        return "train_ticks" in self.params

    def trial(self, seed: int, rule_params: Json) -> Trial:
        params = self.twin_params | self.params | rule_params
        return Trial(
            seed, params, self.observation_size, action_size=self.action_size, sensors=self.sensors
        )
