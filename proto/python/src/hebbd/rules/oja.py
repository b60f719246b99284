"""The rate network of Hubert, Matsuda and Ikegami, which the daemon has as `fnn`."""

import numpy as np

from ..values import Floats
from .base import ArenaRule, Trial


class Oja(ArenaRule):
    def __init__(self, trial: Trial) -> None:
        super().__init__(trial)
        self.weights = trial.twin_weights()["weights"]  # seven inputs by four outputs
        self.rate = trial.params["learning_rate"] if trial.params["learning"] else 0

    def act(self, inputs: Floats) -> int:
        return int((inputs @ self.weights).argmax())

    def learn(self, inputs: Floats, teacher: Floats) -> None:
        outputs = teacher
        if not self.trial.params["teacher"]:
            outputs = inputs.any() / (1 + np.exp(-inputs @ self.weights))
        self.weights += self.rate * outputs * (inputs[:, None] - outputs * self.weights)
