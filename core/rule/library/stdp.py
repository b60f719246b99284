import hebbd
import numpy as np


class Stdp(hebbd.Rule):
    """Spiking neurons, whose synapses grow when an input fires just before the output does.

    The neurons are leaky integrate-and-fire, and the rule is that of Song, Miller and Abbott,
    "Competitive Hebbian learning through spike-timing-dependent synaptic plasticity" (2000). After
    each move in the arena, the inputs fire again while the teacher drives the output it advises.
    """

    steps = 20  # Milliseconds that are simulated for one move.
    input_rate = 0.2  # The chance that an active input fires in a millisecond.
    membrane_time = 10.0  # How slowly a neuron's potential leaks, in milliseconds.
    trace_time = 5.0  # How long a spike counts as recent, in milliseconds.
    a_plus = 0.004  # The growth when the input fires first.
    a_minus = 0.002  # The loss when the output fires first.

    def __init__(self, trial):
        self.random = trial.random
        self.inputs, self.outputs = trial.observation_size, trial.action_size
        self.weights = trial.random.uniform(0.1, 0.2, (self.inputs, self.outputs))

    def fire_inputs(self, observation):
        return 1.0 * (self.random.random(self.inputs) < self.input_rate * observation)

    def integrate(self, potentials, current):
        """A neuron fires when its potential reaches 1, and then starts again from 0."""
        potentials = potentials * np.exp(-1 / self.membrane_time) + current
        spikes = 1.0 * (potentials >= 1)
        return potentials * (1 - spikes), spikes

    def act(self, observation):
        potentials, counts = np.zeros(self.outputs), np.zeros(self.outputs)
        for _ in range(self.steps):
            current = self.fire_inputs(observation) @ self.weights
            potentials, spikes = self.integrate(potentials, current)
            counts += spikes
        return np.argmax(counts + potentials)  # the potentials break ties

    def learn(self, step):
        potentials, fading = np.zeros(self.outputs), np.exp(-1 / self.trace_time)
        input_traces, output_traces = np.zeros(self.inputs), np.zeros(self.outputs)
        for _ in range(self.steps):
            pre = self.fire_inputs(step.observation)
            potentials, post = self.integrate(potentials, 0.3 * step.teacher)
            input_traces = fading * input_traces + pre
            self.weights += np.outer(input_traces, self.a_plus * post)
            self.weights -= np.outer(pre, self.a_minus * output_traces)
            output_traces = fading * output_traces + post
        self.weights = np.clip(self.weights, 0, 1)
