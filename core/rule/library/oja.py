import hebbd
import numpy as np


class Oja(hebbd.Rule):
    """One layer learns the arena's teacher by Hebbian growth, with a decay that bounds it.

    The rule is from Oja, "Simplified neuron model as a principal component analyzer" (1982), and
    the network is that of Hubert, Matsuda and Ikegami. The built-in `fnn` does the same.
    """

    learning_rate = 0.0016  # The rate of Oja's rule.
    initial_weight = 0.04  # Weights start uniform from 0 to this.

    def __init__(self, trial):
        shape = (trial.observation_size, trial.action_size)
        self.weights = trial.random.uniform(0, self.initial_weight, shape)

    def act(self, observation):
        return np.argmax(observation @ self.weights)

    def learn(self, step):
        inputs, outputs = step.observation[:, None], step.teacher
        self.weights += self.learning_rate * outputs * (inputs - outputs * self.weights)
