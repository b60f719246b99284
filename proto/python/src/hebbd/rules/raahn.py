"""RAAHN, of Pugh, Soltoggio and Stanley, which the daemon has as `raahn`."""

import math

import numpy as np

from ..values import Floats
from .base import MazeRule, Trial


def logistic(x: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(x / 2))


class Raahn(MazeRule):
    """A Hebbian neuron steers from the rangefinders and an autoencoder's features of the crumbs."""

    def __init__(self, trial: Trial) -> None:
        super().__init__(trial)
        start = trial.twin_weights()
        self.weights = np.concatenate([start["ray_weights"], start["feature_weights"]])
        self.encoder = start["encoder_weights"]  # the decoder uses it too
        self.encoder_biases, self.decoder_biases = start["encoder_biases"], start["decoder_biases"]
        self.rays = slice(len(start["ray_weights"]))
        self.crumbs = slice(self.rays.stop, self.rays.stop + len(self.encoder))

    def features(self, crumbs: Floats) -> Floats:
        return logistic(crumbs @ self.encoder + self.encoder_biases)

    def inputs(self, observations: Floats) -> Floats:
        features = self.features(observations[..., self.crumbs])
        return np.concatenate([observations[..., self.rays], features], axis=-1)

    def act(self, observation: Floats) -> float:
        return math.tanh(self.inputs(observation) @ self.weights / 2)

    def train(self, observations: Floats, turns: Floats, modulations: Floats) -> None:
        params = self.trial.params
        interval = params["batch_interval"]
        for end in range(interval, len(observations) + interval, interval):
            ticks = slice(end - interval, end)
            self.train_output(observations[ticks], turns[ticks] * modulations[ticks])
            if end <= len(observations):
                self.train_encoder(observations[:end, self.crumbs][-params["buffer_size"] :])

    def train_output(self, observations: Floats, signals: Floats) -> None:
        cap, rate = self.trial.params["weight_cap"], self.trial.params["hebb_rate"]
        changes = rate * signals[:, None] * (2 * self.inputs(observations) - 1)
        for change in changes[signals != 0]:
            self.weights = np.minimum(np.maximum(self.weights + change, -cap), cap)

    def train_encoder(self, crumbs: Floats) -> None:
        rate = self.trial.params["autoencoder_rate"]
        for _ in range(self.trial.params["batch_passes"]):
            features = self.features(crumbs)
            errors = crumbs - logistic(features @ self.encoder.T + self.decoder_biases)
            self.encoder += rate * errors.T @ features
            self.decoder_biases += rate * errors.sum(axis=0)
