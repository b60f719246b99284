import hebbd
import numpy as np


class Braitenberg(hebbd.Rule):
    """Turns away from the nearer wall, and never learns: a control to set beside rules that do.

    See Braitenberg, "Vehicles: Experiments in Synthetic Psychology" (1984).
    """

    gain = 1.0  # The turn for one rangefinder that reads 1.

    def __init__(self, trial):
        self.rays = trial.rays
        count = len(np.zeros(trial.observation_size)[trial.rays])
        self.weights = np.sign(np.arange(count) - (count - 1) / 2)

    def act(self, observation):
        return np.tanh(self.gain * (self.weights @ observation[self.rays]))
