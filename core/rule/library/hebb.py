import hebbd
import numpy as np


class Hebb(hebbd.Rule):
    """One neuron steers. Behind the autopilot, it learns the turns that took it away from walls.

    This is the HEBB network of Pugh, Soltoggio and Stanley, "Real-time Hebbian learning from
    autoencoder features for control tasks" (2014). The built-in `hebb` does the same.
    """

    world_params = {"train_ticks": 30000}

    hebb_rate = 0.2  # The learning rate of the modulated Hebbian rule.
    weight_cap = 3.0  # No weight goes further from zero.
    initial_weight = 0.3  # Weights start uniformly within this of zero.

    def __init__(self, trial):
        limit = self.initial_weight
        self.weights = trial.random.uniform(-limit, limit, trial.observation_size)

    def act(self, observation):
        return np.tanh(observation @ self.weights / 2)

    def learn(self, step):
        if step.training:
            change = self.hebb_rate * step.modulation * step.action[0] * (2 * step.observation - 1)
            self.weights = np.clip(self.weights + change, -self.weight_cap, self.weight_cap)
