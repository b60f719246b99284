"""Runs a rule's class and its lowered text side by side in NumPy, on made-up steps."""

import linecache
import textwrap
from itertools import count

import hebbd
import numpy as np
from hebbd.lowering import lower
from hebbd.rules.base import with_parameters
from hebbd.rules.interface import Interface

MAZE = Interface(
    "maze",
    {"train_ticks": 5, "robot_speed": 5, "on_contact": "end"},
    {"rays": slice(0, 11), "crumbs": slice(11, 44), "radar": slice(44, 44)},
    1,
    False,
)
ARENA = Interface("arena", {}, {"sound": slice(0, 4), "light": slice(4, 7)}, 4, True)

_numbers = count()


def define(text, keep_source=True):
    """The last rule in that text, as a notebook defines it or, with no source kept, the REPL."""
    text, file = textwrap.dedent(text), f"<cell {next(_numbers)}>"
    if keep_source:
        linecache.cache[file] = len(text), None, text.splitlines(True), file
    scope = {"__name__": "__main__", "np": np, "hebbd": hebbd}
    exec(compile(text, file, "exec"), scope)
    rules = [x for x in scope.values() if isinstance(x, type) and issubclass(x, hebbd.Rule)]
    return rules[-1]


def drive(rule, interface, ticks, seed=1):
    """Returns the actions, and the object."""
    world, actions = np.random.default_rng(seed + 1000), []
    learner = rule(interface.trial(seed, {}))

    def observe():
        seen = world.random(interface.observation_size)
        return seen.round() if interface.is_discrete else seen

    seen = observe()
    for tick in range(ticks):
        training = tick < interface.params.get("train_ticks", 0)
        action = (
            world.uniform(-1, 1, interface.action_size)
            if training
            else np.ravel(learner.act(seen.copy()))
        )
        actions.append(np.array(action, float))
        step = hebbd.Transition(
            observation=seen.copy(),
            action=int(action[0]) if interface.is_discrete else np.clip(actions[-1], -1, 1),
            next_observation=(seen := observe()).copy(),
            reward=world.normal(0, 0.5),
            terminated=False,
            tick=tick,
            training=training,
            modulation=world.normal(),
            touching=world.random() < 0.3,
            teacher=np.eye(4)[world.integers(4)],
        )
        learner._after_move(step)
    return np.array(actions), learner


def assert_lowers(rule, interface=MAZE, ticks=25, params=None, tolerance=1e-6):
    """Both take the same actions, and end with the same arrays. Returns the text."""
    params = params or {}
    source = lower(rule, interface, params, {}).source
    with np.errstate(all="ignore"):
        wanted, original = drive(with_parameters(rule, params), interface, ticks)
        found, lowered = drive(with_parameters(define(source), params), interface, ticks)
    np.testing.assert_allclose(found, wanted, tolerance, tolerance, err_msg=source)
    ids = [id(value) for value in vars(original).values()]
    aliased = {name for name, value in vars(original).items() if ids.count(id(value)) > 1}
    for name, value in vars(original).items():
        # Attributes that share memory are one attribute in the lowered class.
        if not isinstance(value, np.ndarray) or value.base is not None or name in aliased:
            continue
        if np.shape(vars(lowered).get(name)) == value.shape != ():
            np.testing.assert_allclose(
                vars(lowered)[name], value, tolerance, tolerance, err_msg=f"{name}\n{source}"
            )
    return source
