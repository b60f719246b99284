import hebbd
import numpy as np


class Recurrent(hebbd.Rule):
    """A fixed recurrent network holds the recent past, and a readout learns the autopilot's turns.

    This is an echo state network, from Jaeger, "The 'echo state' approach to analysing and training
    recurrent neural networks" (2001). The readout learns by the normalised delta rule.
    """

    world_params = {"train_ticks": 10000}

    neurons = 48  # The size of the recurrent network.
    radius = 0.6  # About the largest eigenvalue of its weights; below 1, the past fades.
    leak = 0.5  # How far a neuron moves towards its new value in one tick.
    rate = 0.02  # The share of each error that the readout corrects.

    def __init__(self, trial):
        self.rays = trial.rays
        rays, neurons = self.rays.stop - self.rays.start, self.neurons
        self.input_weights = trial.random.normal(0, 0.5, (rays, neurons))
        self.loop_weights = trial.random.normal(0, self.radius / neurons**0.5, (neurons, neurons))
        self.readout = np.zeros((neurons, trial.action_size))
        self._rates = np.zeros(neurons)

    def follow(self, observation):
        drive = observation[self.rays] @ self.input_weights + self._rates @ self.loop_weights
        self._rates += self.leak * (np.tanh(drive) - self._rates)
        return self._rates @ self.readout

    def act(self, observation):
        return self.follow(observation)

    def learn(self, step):
        if step.training:  # act is not called behind the autopilot
            error = step.action - self.follow(step.observation)
            size = self._rates @ self._rates + 0.1
            self.readout += np.outer(self._rates, self.rate * error / size)
