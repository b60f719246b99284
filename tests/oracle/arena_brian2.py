"""The arena's spiking network in Brian2 2.9 (which needs numpy<2.4).

`arena_brian2.py record` prints tests/unit/arena/brian2_numbers.h, before clang-format.
`arena_brian2.py build FOLDER SECONDS` compiles the network as the program FOLDER/main.
"""

import sys

import brian2 as b2
import numpy as np

RECORDED_MOVES = 100
MOVE = 50 * b2.ms
SYNAPSE_CURRENT = 22

NEURON = """
dv/dt = (0.04 * v**2 + 5 * v + 140 - u + I) / ms : 1
du/dt = 0.02 * (0.2 * v - u) / ms : 1
"""


def lesson(moves):
    """The active sound input and light input of each move; each changes every few moves."""
    random = np.random.default_rng(1)
    sound = np.repeat(random.integers(4, size=moves), random.integers(1, 6, size=moves))
    light = np.repeat(random.integers(3, size=moves), random.integers(1, 6, size=moves))
    return sound[:moves], light[:moves]


def layer(size, current, **names):
    group = b2.NeuronGroup(
        size,
        NEURON + current,
        threshold="v >= 30",
        reset="v = -65; u += 6",
        method="euler",
        namespace=names,
    )
    group.v, group.u = -65, -13
    return group


def network(sound, light, weights):
    """The input, steering and taught layers, and the synapses."""
    heard, seen = np.eye(4)[sound], np.eye(4)[light]
    stimulus = b2.TimedArray(20 * np.hstack([heard, seen[:, :3]]), dt=MOVE)
    teacher = b2.TimedArray(10 * (heard + seen) / 2, dt=MOVE)
    inputs = layer(7, "I = stimulus(t, i) : 1", stimulus=stimulus)
    taught = layer(4, "I = arriving + teacher(t, i) : 1\narriving : 1", teacher=teacher)
    steering = layer(4, "I : 1 (linked)")
    steering.I = b2.linked_var(taught, "arriving")
    taught.run_regularly("arriving = 0", when="after_groups")
    synapses = b2.Synapses(
        inputs,
        taught,
        """w : 1
        dgain/dt = -gain / (20 * ms) : 1 (event-driven)
        dloss/dt = -loss / (20 * ms) : 1 (event-driven)""",
        on_pre=f"gain += 0.02; w = clip(w - loss, 0, 1); arriving_post += {SYNAPSE_CURRENT} * w",
        on_post="loss += 0.021; w = clip(w + gain, 0, 1)",
    )
    synapses.post.order = -2  # spikes in one step weaken the synapse, as Song et al. have it
    synapses.connect(i=np.repeat(range(7), 4), j=np.tile(range(4), 7))
    synapses.w = weights
    return [inputs, steering, taught], synapses


def braces(values):
    return "{" + ", ".join(str(value) for value in values) + "}"


def record():
    b2.prefs.codegen.target = "numpy"
    sound, light = lesson(RECORDED_MOVES)
    weights = np.arange(28) * 11 % 28 / 28  # strong enough for the steering layer to spike
    layers, synapses = network(sound, light, weights)
    monitors = [b2.SpikeMonitor(group) for group in layers]
    b2.Network(layers, synapses, monitors).run(RECORDED_MOVES * MOVE)
    trains = [train for monitor in monitors for train in monitor.spike_trains().values()]
    times = [braces([*np.rint(train / b2.ms).astype(int), -1]) for train in trains]
    print(f"// Brian2 {b2.__version__}'s answer, printed by tests/oracle/arena_brian2.py.")
    print("#pragma once\n")
    print(f"static const int brian2_sound[] = {braces(sound)};")
    print(f"static const int brian2_light[] = {braces(light)};")
    print("// The milliseconds in which each neuron spiked, and then -1.")
    longest = max(map(len, trains)) + 1
    print(f"static const int brian2_spikes[][{longest}] = {braces(times)};")
    print(f"static const double brian2_weights[] = {braces(np.round(synapses.w[:], 8))};")


def build(folder, seconds):
    b2.set_device("cpp_standalone", build_on_run=False)
    b2.prefs.devices.cpp_standalone.extra_make_args_unix = ["-j2"]
    sound, light = lesson(20 * seconds)
    layers, synapses = network(sound, light, np.random.default_rng(2).uniform(0, 0.2, 28))
    b2.Network(layers, synapses).run(seconds * b2.second)
    b2.device.build(directory=folder, run=False)


if __name__ == "__main__":
    b2.defaultclock.dt = 1 * b2.ms
    if sys.argv[1] == "record":
        record()
    else:
        build(sys.argv[2], int(sys.argv[3]))
