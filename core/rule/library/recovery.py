import hebbd
import numpy as np


class Recovery(hebbd.Rule):
    """One neuron that learns to steer by bumping into walls, and learns again after damage.

    This is an ABCD rule that touch modulates. Its constants are rounded from the best of five runs
    of CMA-ES on undamaged robots, on generated tracks 0 to 255. The best was picked by how well it
    recovered from damage on those tracks.
    """

    world_params = {"on_contact": "stop"}

    plasticity = 1.0  # Scales all learning, so 0 freezes the neuron.

    def __init__(self, trial):
        self.rays = trial.rays
        count = len(np.zeros(trial.observation_size)[trial.rays])
        self.weights = trial.random.uniform(-0.1, 0.1, count)
        self.bias = 0.0
        self._usual = np.zeros(count)
        self._contrast = np.zeros(count)
        self._turn = 0.0

    def act(self, observation):
        rays = observation[self.rays]
        self._usual += 0.005 * (rays - self._usual)
        self._contrast = rays - 0.9 * np.mean(rays) - 0.2 * self._usual
        self._turn = np.tanh(self.weights @ self._contrast + self.bias)
        return self._turn

    def learn(self, step):
        surprise = step.touching - 0.006
        change = surprise * (0.27 * self._contrast + 0.3 * self._turn - 0.023)
        self.weights = np.clip(self.weights + self.plasticity * change, -100, 100)
        self.bias += self.plasticity * (0.35 * surprise * self._turn - 0.02 * self.bias)
