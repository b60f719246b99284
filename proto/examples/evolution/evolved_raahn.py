"""RAAHN, with genes in its two learning rules: the autoencoder's and the Hebbian one."""

from typing import Any

import hebbd
import numpy as np

RAYS, RINGS, SLICES, FEATURES = 11, 3, 11, 32
CRUMBS = RINGS * SLICES
STRIDE = 4  # the features are used on every fourth tick, since the view changes slowly
SHORT_TRAINING = 6000  # the rates are for this many ticks, and are lower in a longer training

# The first guesses were tried on track seeds below 130.
# Each of these genes is the logarithm of a factor, by which it scales a first guess.
SCALED = {
    "ray_rate": 0.2,
    "ray_cap": 1.2,
    "blur": 0.5,
    "near_ring": 0.7,
    "middle_ring": 1.0,
    "encoder_spread": 0.15,
    "steepness": 30.0,
    "encoder_rate": 0.3,
    "threshold_rate": 0.02,
    "trace_decay": 0.15,
    "guide_rate": 0.2,
    "gain": 6.0,
    "sharpness": 0.2,
}
# Each of these moves a first guess by some number of steps, and so may change a term's sign.
SHIFTED = {
    "ray_error": (0.0, 0.02),
    "centring": (0.8, 0.3),
    "rebuilding": (0.5, 0.5),
    "guide_hebb": (0.0, 1.0),
    "guide_error": (1.0, 0.5),
}
NAMES = [*SCALED, *SHIFTED]


def shifted(crumbs: Any, slices: int) -> Any:
    """Each ring of sensors, moved sideways. What would come from beyond its end is 0."""
    source = np.tile(np.arange(SLICES), RINGS) + slices
    inside = (source >= 0) & (source < SLICES)
    return inside * crumbs[np.arange(CRUMBS) + inside * slices]


def of_length_one(x: Any) -> Any:
    return x / (np.linalg.norm(x) + 0.01)


def constants(genes: Any) -> Any:
    """The constants that a genome stands for, in the order of NAMES."""
    scaled = np.array(list(SCALED.values())) * np.exp(np.clip(genes[: len(SCALED)], -5, 5))
    guesses, steps = np.transpose(list(SHIFTED.values()))
    return np.concatenate([scaled, guesses + steps * genes[len(SCALED) :]])


class EvolvedRaahn(hebbd.Rule):
    """The output neuron reads the rangefinders, and a guide neuron that reads the features."""

    world_params = {"train_ticks": 30_000}
    learns_features = True  # False is the control

    def __init__(self, trial: hebbd.Trial) -> None:
        self.genes = np.zeros(len(NAMES))
        self._constants = constants(self.genes)
        self._pace = SHORT_TRAINING / trial.params["train_ticks"]
        rings = [self.constant("near_ring"), self.constant("middle_ring"), 1.0]
        self._ring_weights = np.concatenate([ring * np.ones(SLICES) for ring in rings])
        self._ray_weights = trial.random.uniform(-0.3, 0.3, RAYS)
        spread = self.constant("encoder_spread")
        self._encoder = spread * trial.random.uniform(-1, 1, (CRUMBS, FEATURES))
        self._thresholds = np.zeros(FEATURES)
        self._weights, self._trace = np.zeros(FEATURES), np.zeros(FEATURES)
        self._turns, self._lean, self._ticks = 0.0, 0.0, 0

    def constant(self, name: str) -> Any:
        return self._constants[NAMES.index(name)]

    def view(self, crumbs: Any) -> Any:
        """The crumb sensors, centred, blurred from side to side, and scaled to length 1."""
        x = crumbs - self.constant("centring") * crumbs.mean()
        x += self.constant("blur") * (shifted(x, -1) + shifted(x, 1))
        return of_length_one(self._ring_weights * x)

    def compete(self, drives: Any) -> Any:
        """Activities that add up to 1."""
        active = np.exp(np.maximum(self.constant("steepness") * (drives - drives.max()), -20))
        return active / active.sum()

    def encode(self, view: Any) -> Any:
        return self.compete(view @ self._encoder - self._thresholds)

    def encoder_change(self, encoder: Any, inputs: Any, features: Any) -> Any:
        """With rebuilding at 1 this is the paper's rule, and at 0 it is competitive learning."""
        rebuilding = self.constant("rebuilding")
        rates = self._pace * self.constant("encoder_rate") * features
        error = inputs - rebuilding * (encoder @ features)
        return np.outer(error, rates) - encoder * ((1 - rebuilding) * rates)

    def threshold_change(self, features: Any) -> Any:
        """A feature that wins too often becomes harder to excite, so that all are used."""
        return self._pace * self.constant("threshold_rate") * (features - 1 / FEATURES)

    def train_autoencoder(self, view: Any) -> Any:
        """Returns the features."""
        features = self.encode(view)
        self._thresholds += self.threshold_change(features)
        if self.learns_features:
            self._encoder += self.encoder_change(self._encoder, view, features)
        return features

    def train_ray_weights(self, rays: Any, turn: Any, modulation: Any) -> None:
        error = turn - np.tanh(self._ray_weights @ rays / 2)
        change = self.constant("ray_rate") * modulation * turn * (2 * rays - 1)
        change += self.constant("ray_error") * error * rays
        cap = self.constant("ray_cap")
        self._ray_weights = np.clip(self._ray_weights + self._pace * change, -cap, cap)

    def train_guide(self, features: Any, turn: Any, modulation: Any) -> None:
        self._trace = np.exp(-self.constant("trace_decay")) * self._trace + features
        hebb = self.constant("guide_hebb") * modulation * turn
        error = self.constant("guide_error") * (self._weights @ features)
        change = turn * self._trace + (hebb - error) * features
        self._weights += self._pace * self.constant("guide_rate") * change
        self._weights = np.clip(self._weights, -100, 100)

    def act(self, observation: Any) -> Any:
        if self._ticks % STRIDE == 0:
            guide = self._weights @ self.encode(self.view(observation[RAYS:]))
            self._lean = self.constant("gain") * np.tanh(self.constant("sharpness") * guide)
        self._ticks += 1
        return np.tanh((self._ray_weights @ observation[:RAYS] + self._lean) / 2)

    def learn(self, step: hebbd.Transition) -> None:
        if not step.training:
            return
        self.train_ray_weights(step.observation[:RAYS], step.action[0], step.modulation)
        self._turns += step.action[0]
        if step.tick % STRIDE == 0:
            features = self.train_autoencoder(self.view(step.observation[RAYS:]))
            self.train_guide(features, self._turns / STRIDE, step.modulation)
            self._turns = 0.0
