"""Rules: long ones, wide ones, and many of them."""

import itertools
import math
import sys
from collections.abc import Iterator
from pathlib import Path

import hebbd

from .rig import Rig, Work, feature

sys.path.append(str(Path(__file__).parents[2] / "python"))
from side_by_side import define

_versions = itertools.count()
SLIDING = {"on_contact": "slide", "eval_ticks": 10**9}
# Episodes so short that all the work around them shows.
SHORT = {"on_contact": "slide", "train_ticks": 0, "eval_ticks": 200}


def edited(text: str) -> str:
    """Text that no cache has seen."""
    return f"{text}\n# version {next(_versions)}\n"


def rule_text(start: str, act: str, learn: str = "pass", parameters: str = "") -> str:
    def block(lines: str, depth: int) -> str:
        return "".join(f"{'    ' * depth}{line}\n" for line in lines.splitlines())

    return (
        "import hebbd\nimport numpy as np\n\n\nclass Mine(hebbd.Rule):\n"
        + block(f"rate = 0.001\n{parameters}\ndef __init__(self, trial):", 1)
        + block(start, 2)
        + block("def act(self, observation):", 1)
        + block(act, 2)
        + block("def learn(self, step):", 1)
        + block(learn, 2)
    )


def plastic(hidden: int) -> str:
    """A Hebbian hidden layer."""
    return rule_text(
        "self.w = trial.random.normal(0, 0.3, (trial.observation_size, self.hidden))\n"
        "self.out = trial.random.normal(0, 0.1, (self.hidden, trial.action_size))\n"
        "self._h = np.zeros(self.hidden)",
        "self._h = np.tanh(observation @ self.w)\nreturn np.tanh(self._h @ self.out)",
        "self.w += self.rate * (np.outer(step.observation, self._h) - self.w * self._h**2)",
        f"hidden = {hidden}",
    )


def compiling(rig: Rig, text: str) -> Iterator[Work]:
    client = rig.client
    yield Work("`rule.check`", lambda: client.check_rule(edited(text), "maze"))
    yield Work("`hebbd check`", lambda: rig.command("check", rig.write("mine.py", text)))
    yield Work("`hebbd.compile`", lambda: hebbd.compile(define(text), "maze", client=client))


def ticking(rig: Rig, text: str) -> Work:
    session = rig.client.create("maze", {"source": text}, params=SLIDING, seed=1)
    return Work("1,000 ticks", lambda: session.step(ticks=1000))


def retuning(session: hebbd.Session) -> Work:
    rates = itertools.count(1e-6, 1e-6)
    return Work("setting a parameter", lambda: session.set(params={"rate": next(rates)}))


@feature("a rule of {} statements", 10, 100, 1000)
def long_rule(rig: Rig, count: int) -> Iterator[Work]:
    lines = [f"x = np.tanh(x * {1 + i / 7:.3f} + self.w[{i % 8}])" for i in range(count)]
    act = "\n".join(["x = observation[:11]", *lines, "return x[0] - x[10]"])
    text = rule_text("self.w = trial.random.normal(0, 1, (8, 11))", act)
    yield from compiling(rig, text)
    yield ticking(rig, text)


@feature("a rule of {} `if` statements", 5, 50, 500)
def branching_rule(rig: Rig, count: int) -> Iterator[Work]:
    tests = [
        f"if observation[{i % 44}] > {i / count:.3f}:\n    turn += self.w[{i}]\n"
        f"    self._used[{i}] += 1"
        for i in range(count)
    ]
    start = f"self.w = trial.random.normal(0, 0.1, {count})\nself._used = np.zeros({count})"
    text = rule_text(start, "\n".join(["turn = 0.0", *tests, "return turn"]))
    yield from compiling(rig, text)
    yield ticking(rig, text)


@feature("a rule that loops over {} neurons", 10, 100, 1000)
def looping_rule(rig: Rig, count: int) -> Iterator[Work]:
    text = rule_text(
        f"self.w = trial.random.uniform(0, 0.1, ({count}, 44))\nself._v = np.zeros({count})",
        f"turn = 0.0\nfor i in range({count}):\n"
        "    self._v[i] += self.w[i] @ observation\n"
        "    if self._v[i] > 1:\n"
        "        self._v[i] = 0\n"
        "        self.w[i] += self.rate * (observation - self.w[i])\n"
        "        turn += 0.1 if i % 2 else -0.1\n"
        "return turn",
    )
    yield Work(
        "`hebbd.compile`",
        lambda: hebbd.compile(define(text), "maze", client=rig.client),
        grows=False,
    )
    yield ticking(rig, text)


@feature("a rule that masks {} weights and sorts its neurons", 2500, 25_000, 250_000)
def masking_rule(rig: Rig, weights: int) -> Iterator[Work]:
    count = math.isqrt(weights)
    text = rule_text(
        f"self.w = trial.random.normal(0, 0.1, ({count}, {count}))\nself._h = np.zeros({count})",
        f"h = np.tanh(self.w * (1 - np.eye({count})) @ self._h + observation[5])\n"
        "self._h = np.where(h > np.median(h), h, 0)\nreturn self._h[0]",
    )
    yield Work("`hebbd.compile`", lambda: hebbd.compile(define(text), "maze", client=rig.client))
    session = rig.client.create("maze", define(text), params=SLIDING, seed=1)
    why = "a constant of over 65,536 numbers is computed again at each tick"
    yield Work("100 ticks", lambda: session.step(ticks=100), why=why)


@feature("a rule with {} weights", 2200, 22_000, 220_000)
def wide_rule(rig: Rig, weights: int) -> Iterator[Work]:
    client, text = rig.client, plastic(weights // 44)
    session = client.create("maze", define(text), params=SLIDING, seed=1)
    yield Work("1,000 ticks", lambda: session.step(ticks=1000))
    yield Work("reading its network", lambda: session["network"])
    network = session["network"]
    yield Work("setting its network", lambda: session.set(network=network))
    yield retuning(session)
    yield Work("rewinding", lambda: session.observe("pose", tick=777))
    yield Work("a fork", lambda: session.fork(777))
    yield Work(
        "a fork to an edited class", lambda: session.fork(777, controller=define(edited(text)))
    )
    yield Work("tracing one weight", lambda: session.trace("state.w.3.0", 0, 1000))
    yield Work("`export`", lambda: session.export(0, 1000))
    recording = session.export(0, 1000)
    yield Work("`create` from its recording", lambda: client.create(recording=recording))


@feature("{} stored rules", 10, 100, 1000)
def stored_rules(rig: Rig, count: int) -> Iterator[Work]:
    client, text = rig.client, plastic(8)
    for i in range(count):
        client.put_rule(f"rule-{i}", edited(text))
    yield Work("`rule.list`", client.rules)
    yield Work(
        "`rule.put`", lambda: client.put_rule("rule-0", edited(text), replace=True), grows=False
    )
    yield Work(
        "a session of one", lambda: client.create("maze", "rule-1", temporary=True), grows=False
    )
