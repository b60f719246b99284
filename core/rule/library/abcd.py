import hebbd
import numpy as np


class Abcd(hebbd.Rule):
    """Each synapse changes by A pre post + B pre + C post + D, with four coefficients of its own.

    The form is that of Najarro and Risi, "Meta-learning through Hebbian plasticity in random
    networks" (2020), who evolve the coefficients. Here they are the network, so they can be evolved
    too. They start near a rule that follows the arena's teacher.
    """

    rate = 0.005  # How fast the weights change.
    spread = 0.01  # The standard deviation of the coefficients at the start.

    def __init__(self, trial):
        shape = (trial.observation_size, trial.action_size)
        self.A = trial.random.normal(1, self.spread, shape)
        self.B = trial.random.normal(-0.25, self.spread, shape)
        self.C = trial.random.normal(0, self.spread, shape)
        self.D = trial.random.normal(0, self.spread, shape)
        self._weights = trial.random.uniform(0, 0.04, shape)

    def act(self, observation):
        return np.argmax(observation @ self._weights)

    def learn(self, step):
        pre, post = step.observation[:, None], step.teacher
        change = self.A * pre * post + self.B * pre + self.C * post + self.D
        self._weights = np.clip(self._weights + self.rate * change, -1, 1)
