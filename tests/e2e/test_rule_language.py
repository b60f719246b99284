"""The compiler against NumPy, its errors and its limits, with no world in between."""

import os
import re
import resource
from pathlib import Path

import numpy as np
import pytest
from random_rules import random_rule
from rule_rig import compiled, differences, rule

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("first", [0, 40] if "HEBBD_SANITIZED" in os.environ else range(0, 200, 40))
def test_random_rules_agree_with_numpy_alone_and_in_lanes(first):
    sources = [random_rule(seed) for seed in range(first, first + 40)]
    results = list(zip(sources, compiled(sources), strict=True))
    ran = [(source, result) for source, result in results if "error" not in result]
    assert all(".copy()" in result.get("error", ".copy()") for _, result in results)
    assert sum(result["in_lanes"] for _, result in ran) >= 30
    for source, result in ran:
        assert result["agree"], source
        # A comparison can fall the other way in float32, but not for two robots out of three.
        assert sum(map(bool, differences(source, result))) <= 1, source


@pytest.mark.parametrize(
    "body",
    [
        "self.w = self.w.T\nself.w[1:] = self.w[:-1]",
        "old = self.w\nself.w = self.w + step.reward\nself._x = (self.w - old)[0]",
        "x = np.zeros((3, 3))\nrow = x[step.tick % 3]\nrow += step.teacher\nself.w = self.w + x",
        "self.w[step.tick % 3][-1 - step.tick % 2] += step.reward",
        "for i in range(40):\n    self._x += np.arange(50)[i : i + 3] * step.reward",
        "a, b = 0, 1\nfor _ in range(30):\n    a, b = b, a + b * step.reward\nself._x[0] = a",
        "for i in range(3):\n    if step.teacher[i] > 0:\n        return\n    self._x[i] += 1",
        "self._x[0] = step.tick > 0 and 6 // step.tick or -7 % 3",
        "self._x[0] = int(self.share * 10) + 2**5 + (-7) // 2 + len(step.observation[7:])",
        "self._x = np.eye(3)[np.argmin(step.teacher)] @ self.w ** 2",
    ],
)
def test_awkward_code_means_what_it_means_in_numpy(body):
    init = "self.w = np.arange(9.0).reshape(3, 3)\nself._x = np.zeros(3)"
    source = rule(init, learn=body, members="share = 0.7")
    (result,) = compiled([source])
    assert result.get("agree"), result
    assert differences(source, result) == [[], [], []]


@pytest.mark.parametrize(
    ("act", "message"),
    [
        ("return np.tanhh(observation)", "9, column 19: np.tanhh .* did you mean np.tanh"),
        ("return observation @ self.w", r"9, column 28: the shapes \(7,\) and \(3,\)"),
        ("return self.ww", "9, column 21: self.ww has no value"),
        ("return observation", "9, column 9: act must return 2 numbers"),
        ("while True: pass", "9, column 9: .*use for over a fixed range"),
        ("return observation[observation > 0]", "np.where"),
        ("return observation[: int(observation[0])]", "must be fixed"),
        ("return observation[7]", "index 7 is out of range"),
        ("return self.act(observation)", "calls itself"),
        ("return np.random.rand(2)", "trial.random"),
        ("observation *= 2", "change the observation in place"),
        ("w = self.w\nw += 1", "also change self.w"),
        ("w = self.w\nself.w += 1\nreturn w[:2]", "line 10 changes in place"),
        ("self.w += 1\nself.v = self.w\nreturn 1, 1", "also change self.v"),
        ("return (observation > 0) + (observation > 1)", "two bools"),
        ("if observation[0] > 0:\n    x = 1\nreturn x, x", "x is not set on every way"),
        ("if observation[0] > 0:\n    return 1, 1", "does not always return"),
        ("self.w = observation", r"has the shape \(3,\)"),
    ],
)
def test_an_error_says_where_and_what_would_work(act, message):
    (result,) = compiled([rule("self.w = np.zeros(3)", act)])
    assert re.search(message, result["error"]), result


@pytest.mark.parametrize(
    ("learn", "cause", "attribute", "tick"),
    [
        ("self.w = np.clip(np.sqrt(self.w + 1 - step.tick), 0, 0)", "nan", "w", 2),
        ("self.w = np.maximum(0, self.w / step.tick)", "nan", "w", 0),
        ("self.w[0] = step.tick * 10**9", "integer", None, 3),
        ("self.w[0] = 5 // (1 - step.tick)", "integer", None, 1),
        ("self.w[step.tick] = 1", "index", None, 3),
        ("assert step.training", "assertion", None, 2),
        ("self.w += 3e38", "action", None, 2),
    ],
)
def test_divergence_names_its_cause(learn, cause, attribute, tick):
    (result,) = compiled([rule("self.w = np.zeros(3)", "return self.w[:2]", learn)])
    found = result["robots"][0]["divergence"]
    assert (found["cause"], found["attribute"], found["tick"]) == (cause, attribute, tick)
    assert result["agree"]


def test_only_what_can_change_or_be_given_is_state():
    init = "self.n = 2\nself.decay = np.exp(-1 / self.tau)\nself.given = np.zeros(2)"
    learn = "self._tiny *= 1e-6\nself.tau += 1"
    (result,) = compiled([rule(init + "\nself._tiny = 1.0", learn=learn, members="tau = 5")])
    assert set(result["robots"][0]["state"]) == {"tau", "decay", "given", "_tiny"}
    assert result["robots"][0]["state"]["_tiny"] == 0
    (result,) = compiled([rule(init, members="tau = 5")])
    assert set(result["robots"][0]["state"]) == {"given"}


def test_draws_have_their_distributions():
    draws = "normal(1, 2, 20000)", "uniform(-1, 3, 20000)", "integers(-1, 3, 20000)"
    (result,) = compiled([rule("\n".join(f"self.{d[0]} = trial.random.{d}" for d in draws))])
    normal, uniform, whole = (np.array(result["robots"][0]["state"][name]) for name in "nui")
    assert np.quantile(normal, [0.0228, 0.5, 0.8413]) == pytest.approx([-3, 1, 3], abs=0.12)
    assert np.quantile(uniform, [0, 0.25, 1]) == pytest.approx([-1, 0, 3], abs=0.05)
    assert np.bincount(whole + 1) == pytest.approx([5000] * 4, rel=0.05)


def lines(template, count):
    return "\n".join(template.format(i=i, next=i + 1) for i in range(count))


def capped():
    resource.setrlimit(resource.RLIMIT_AS, (300 << 20, 300 << 20))
    resource.setrlimit(resource.RLIMIT_CPU, (5, 5))


BIG = "np.tanh(np.ones(10**6) * step.reward)"
LIMITS = {
    "256 KB": rule(top="#" * 300_000),
    "63 bytes": rule("x" * 64 + " = 1"),
    "200 deep": rule("x = " + "(" * 50_000),
    "shorter parts": rule("x = 1" + " + 1" * 50_000),
    "48 parameters": rule(members=lines("p{i} = 1", 49)),
    "96 attributes": rule(lines("self.a{i} = 0.0", 97)),
    "200 functions": rule(top=lines("def f{i}(): pass", 200)),
    "4 axes": rule("x = np.zeros((2, 2, 2, 2, 2))"),
    "an array can hold": rule("x = np.zeros((10**9, 10**9))"),
    "the attributes hold": rule("self.a, self.b = np.zeros(10**6), np.zeros(10**6)"),
    "16 MB": rule(learn=lines("x{i} = " + BIG, 5) + "\n" + lines("self.a = x{i} @ x{i}", 5)),
    "one tick could take": rule(learn="for _ in range(10**9):\n    self.a = step.reward"),
    "__init__ could take": rule("for _ in range(10**9):\n    self.a = trial.random.random()"),
    "parts|64 MB": rule(
        "f0()", top=lines("def f{i}(): return f{next}(), f{next}()", 40) + "\nf40 = super"
    ),
    "500000 parts": rule(
        "for i in np.zeros(50000):\n for j in range(0):\n" + lines("  x = {i}", 9000)
    ),
    "64 MB": rule(lines("x{i} = np.arange(10**6)", 20)),
}


@pytest.mark.parametrize("words", LIMITS)
def test_each_limit_refuses_quickly_in_little_memory(words):
    cap = None if "HEBBD_SANITIZED" in os.environ else capped
    (result,) = compiled([LIMITS[words]], preexec_fn=cap)
    assert result.get("kind") == "limit", result
    assert re.search(words, result["error"]), result


def test_a_long_loop_does_not_fill_the_stack():
    learn = "for i in range(20000):\n    self.a[i % 2] = np.tanh(self.a @ self.a + step.reward)"
    (result,) = compiled([rule("self.a = np.zeros(2)", learn=learn)])
    assert result["agree"]


def test_the_manual_lists_every_function():
    table = (ROOT / "core/rule/functions.c").read_text()
    names = re.findall(r'\{\{"([\w.]+)",\s*(?:"[^"]*"|REDUCING),\s*"', table)
    manual = (ROOT / "docs/rule-language.md").read_text()
    assert len(names) > 70
    assert [name for name in names if f"`{name}(" not in manual] == []
