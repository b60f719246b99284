import hebbd
import numpy as np


def logistic(x):
    return 0.5 + 0.5 * np.tanh(0.5 * x)


class Raahn(hebbd.Rule):
    """A Hebbian neuron steers from the rangefinders and an autoencoder's features of the crumbs.

    From Pugh, Soltoggio and Stanley, "Real-time Hebbian learning from autoencoder features for
    control tasks" (2014). The built-in `raahn` does the same.
    """

    world_params = {"train_ticks": 30000}

    features = 7  # Neurons between the crumb sensors and the output.
    buffer_size = 1600  # How many of the latest samples the autoencoder trains on.
    batch_interval = 800  # How often it trains, in ticks.
    batch_passes = 10  # Passes over the buffer each time.
    autoencoder_rate = 0.001  # The autoencoder's learning rate.
    hebb_rate = 0.2  # The learning rate of the modulated Hebbian rule.
    weight_cap = 3.0  # No weight of the output goes further from zero.
    initial_weight = 0.3  # Weights and biases start uniformly within this of zero.

    def __init__(self, trial):
        self.rays, self.crumbs = trial.rays, trial.crumbs
        rays, crumbs = self.rays.stop - self.rays.start, self.crumbs.stop - self.crumbs.start
        random, limit = trial.random, self.initial_weight
        self.ray_weights = random.uniform(-limit, limit, rays)
        self.feature_weights = random.uniform(-limit, limit, self.features)
        self.encoder_weights = random.uniform(-limit, limit, (crumbs, self.features))
        self.encoder_biases = random.uniform(-limit, limit, self.features)
        self.decoder_biases = random.uniform(-limit, limit, crumbs)
        self._buffer = np.zeros((self.buffer_size, crumbs))

    def encode(self, crumbs):
        return logistic(crumbs @ self.encoder_weights + self.encoder_biases)

    def act(self, observation):
        features = self.encode(observation[self.crumbs])
        drive = observation[self.rays] @ self.ray_weights + features @ self.feature_weights
        return np.tanh(drive / 2)

    def adapted(self, weights, inputs, step):
        change = self.hebb_rate * step.modulation * step.action[0] * (2 * inputs - 1)
        return np.clip(weights + change, -self.weight_cap, self.weight_cap)

    def learn(self, step):
        if not step.training:
            return
        rays, crumbs = step.observation[self.rays], step.observation[self.crumbs]
        if step.modulation * step.action[0] != 0:
            self.ray_weights = self.adapted(self.ray_weights, rays, step)
            self.feature_weights = self.adapted(self.feature_weights, self.encode(crumbs), step)
        self._buffer[step.tick % self.buffer_size] = crumbs
        if (step.tick + 1) % self.batch_interval == 0:
            self.train(step.tick + 1)

    def train(self, samples):
        """The decoder uses the encoder's weights. Rows that are still empty have no error."""
        is_filled = 1.0 * (np.arange(self.buffer_size) < samples)[:, None]
        for _ in range(self.batch_passes):
            features = self.encode(self._buffer)
            rebuilt = logistic(features @ self.encoder_weights.T + self.decoder_biases)
            errors = (self._buffer - rebuilt) * is_filled
            self.encoder_weights += self.autoencoder_rate * (errors.T @ features)
            self.decoder_biases += self.autoencoder_rate * errors.sum(axis=0)
