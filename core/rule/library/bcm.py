import hebbd
import numpy as np


class Bcm(hebbd.Rule):
    """A synapse grows when its neuron fires above a sliding threshold, and shrinks below it.

    From Bienenstock, Cooper and Munro, "Theory for the development of neuron selectivity" (1982).
    In the arena, the teacher adds to the drive of the neuron that it advises.
    """

    rate = 0.01  # How fast the weights change.
    threshold_rate = 0.05  # How fast the threshold follows the squared output.
    initial_weight = 0.04  # Weights start uniform from 0 to this.

    def __init__(self, trial):
        shape = (trial.observation_size, trial.action_size)
        self.weights = trial.random.uniform(0, self.initial_weight, shape)
        self._threshold = np.full(trial.action_size, 0.25)

    def act(self, observation):
        return np.argmax(observation @ self.weights)

    def learn(self, step):
        outputs = np.maximum(step.observation @ self.weights + step.teacher, 0)
        self.weights += np.outer(
            step.observation, self.rate * outputs * (outputs - self._threshold)
        )
        self._threshold += self.threshold_rate * (outputs**2 - self._threshold)
