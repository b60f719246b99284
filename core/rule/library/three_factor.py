import hebbd
import numpy as np


class ThreeFactor(hebbd.Rule):
    """Tries small random turns, and keeps those that were followed by more reward than usual.

    This is node perturbation with an eligibility trace. See Fiete and Seung, "Gradient learning in
    spiking neural networks by dynamic perturbation of conductances" (2006). `decay`, `noise` and
    `caution` were chosen by the laps that they drove on the default track.
    """

    world_params = {"on_contact": "slide"}

    rate = 0.01  # How fast the weights change.
    decay = 0.5  # How much of the trace is left after one tick.
    noise = 0.5  # The standard deviation of the random turns.
    caution = 10.0  # The reward for moving away from a wall. With 0, it does not learn to drive.

    def __init__(self, trial):
        self.random = trial.random
        shape = (trial.observation_size, trial.action_size)
        self.weights = trial.random.uniform(-0.3, 0.3, shape)
        self._trace = np.zeros(shape)
        self._nudge = np.zeros(trial.action_size)
        self._usual = 0.0

    def act(self, observation):
        self._nudge = self.random.normal(0, self.noise, self._nudge.shape)
        return np.tanh(observation @ self.weights) + self._nudge

    def learn(self, step):
        self._trace = self.decay * self._trace + np.outer(step.observation, self._nudge)
        surprise = step.reward + self.caution * step.modulation - self._usual
        self.weights += self.rate * surprise * self._trace
        self._usual += 0.05 * surprise
