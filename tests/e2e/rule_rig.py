"""Runs a rule's text in the compiler and in NumPy, on the inputs of tests/oracle/rule_rig.c."""

import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import numpy as np

OBSERVATIONS, ACTIONS, TICKS, TRAINING_TICKS = 7, 2, 4, 2
RUNNER = Path(os.environ.get("HEBBD", "build/hebbd")).with_name("rule_runner")


def rule(init="pass", act="return observation[:2]", learn="pass", members="", top=""):
    """A rule's text. With one line for each of the others, act's body begins on line 9."""

    def body(text, depth):
        return textwrap.indent(textwrap.dedent(text).strip("\n"), "    " * depth)

    return (
        f"import numpy as np\nimport hebbd\n{body(top, 0)}\nclass Mine(hebbd.Rule):\n"
        f"{body(members, 1)}\n    def __init__(self, trial):\n{body(init, 2)}\n"
        f"    def act(self, observation):\n{body(act, 2)}\n"
        f"    def learn(self, step):\n{body(learn, 2)}\n"
    )


def compiled(sources, **options):
    text = "".join(source + "\0" for source in sources)
    done = subprocess.run(
        [RUNNER], input=text, capture_output=True, text=True, timeout=120, check=False, **options
    )
    results = [json.loads(line) for line in done.stdout.splitlines()]
    assert done.returncode == 0, done.stderr + sources[min(len(results), len(sources) - 1)][:5000]
    return results


def inputs(robot, tick, first, count):
    bits = (np.arange(first, first + count) + robot * 7919 + tick * 131 + 1).astype(np.uint32)
    bits *= np.uint32(2654435761)
    bits = (bits ^ bits >> 15) * np.uint32(2246822519)
    return ((bits >> 25).astype(int) * 2 - 127) / 128


def in_numpy(source, robot, nudge=0.0):
    """The actions and the attributes, in doubles. `nudge` scales the inputs a little."""
    names = {}
    with mock.patch.dict(sys.modules, hebbd=SimpleNamespace(Rule=object)):
        exec(source, names)
    trial = SimpleNamespace(observation_size=OBSERVATIONS, action_size=ACTIONS, seed=robot)
    trial.rays, trial.crumbs, trial.radar = slice(0, 5), slice(5, 7), slice(7, 7)
    actions = []
    with np.errstate(all="ignore"):
        mine = names["Mine"](trial)
        for tick in range(TICKS):
            seen, then = (inputs(robot, tick + i, 0, OBSERVATIONS) * (1 + nudge) for i in (0, 1))
            signals = inputs(robot, tick, 100, 11) * (1 + nudge)
            actions.append(np.array(mine.act(seen), dtype=float).ravel())
            step = SimpleNamespace(observation=seen, next_observation=then, tick=tick)
            step.action, step.training = actions[-1].clip(-1, 1), tick < TRAINING_TICKS
            step.modulation, step.touching = float(signals[0]), bool(signals[1] > 0)
            step.teacher, step.reward = signals[2:5], float(signals[10])
            step.terminated = step.reward > 0.5
            mine.learn(step)
    return np.concatenate(actions), vars(mine)


def is_close(ours, theirs):
    ours, theirs = np.array(ours, dtype=float), np.array(theirs, dtype=float)
    return ours.shape == theirs.shape and np.allclose(ours, theirs, rtol=2e-4, atol=2e-4)


def differences(source, result):
    """For each robot, the names of what differs from NumPy."""
    found = []
    for robot, ours in enumerate(result["robots"]):
        actions, attributes = in_numpy(source, robot)
        names = [name for name, x in ours["state"].items() if not is_close(x, attributes[name])]
        names += [] if is_close(ours["actions"], actions) else ["the actions"]
        found.append(names + ([ours["divergence"]["message"]] if ours["divergence"] else []))
    return found
