"""The compiler against NumPy, its errors and its limits, with no world in between."""

import itertools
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
        "for i in range(0, 2**31 - 1, 10**8):\n    self._x[0] = i",
        "a = np.where(step.touching, 1, 2.0)\nb = float(a)\na += 1\nself._x[0] = a * b",
        "a = np.array(step.reward)\nfor _ in range(40):\n    a += 1\nself._x[0] = a",
    ],
)
def test_awkward_code_means_what_it_means_in_numpy(body):
    init = "self.w = np.arange(9.0).reshape(3, 3)\nself._x = np.zeros(3)"
    source = rule(init, learn=body, members="share = 0.7")
    (result,) = compiled([source])
    assert result.get("agree"), result
    assert differences(source, result) == [[], [], []]


HALVE = "rate = 0.5\ndef halve(self):\n    self.rate *= 0.5"
SEED_IS_ODD = "if trial.seed % 2 == 1:\n    "


@pytest.mark.parametrize(
    "source",
    [
        rule(learn="self._usual += step.reward", members="_usual = 0.5"),
        rule(learn="self.v = self.v * 0.5 + step.reward", members="v = np.ones(3)"),
        rule(SEED_IS_ODD + "self.rate = 2.0\nself.rate += 1", members="rate = 0.5"),
        rule("self.later = self.halve", learn="self.later()", members=HALVE),
        rule(learn="self.halve()", members=HALVE) + "def halve(): pass",
        rule(learn="self.x = f()", top="K = 1\ndef f(k=K): return k\nK = 2"),
        rule(learn="self.x = self.f()", members="K = 1\ndef f(self, k=K): return k", top="K = 2"),
        rule(learn="self.K = self.L", members="L = K", top="K = 2"),
    ],
    ids=range(8),
)
def test_a_name_is_found_where_python_finds_it(source):
    (result,) = compiled([source])
    assert result.get("agree"), result
    assert differences(source, result) == [[], [], []]


DELAY_LINE = "self.d = self.c\nself.c = self.b\nself.b = self.a\nself.d += 1"
REFUSED = {
    "self._last .* this is None": rule(
        learn="if self._last is not None:\n    self.x = self._last\nself._last = step.reward",
        members="_last = None",
    ),
    "None on one path": rule(SEED_IS_ODD + "self.a = None\nelse:\n    self.a = 1.0"),
    "write def learn": rule().replace("def learn", "def update") + "    learn = update",
    "cannot have __setattr__": rule(members="def __setattr__(self, name, value): pass"),
    "only be used in a type hint": rule("self.Any", members="from typing import Any"),
    "K is set here": rule(learn="K += 1", top="K = 1"),
    "also change self.a": rule(
        "self.a, self.b, self.c = np.zeros(3), np.zeros(3), np.zeros(3)", learn=DELAY_LINE
    ),
    "cannot import \\*": rule(top="from numpy import *"),
    "9, column 15: this character": rule(act="return\N{NO-BREAK SPACE}1, 1"),
    "9, column 19: this character": rule(act="return 1, \N{MINUS SIGN}1"),
}


@pytest.mark.parametrize("message", REFUSED)
def test_what_python_would_read_otherwise_is_refused(message):
    (result,) = compiled([REFUSED[message]])
    assert re.search(message, result.get("error", "")), result


MIXED = "self.m = np.zeros(3, int)\nself.f = np.zeros(3)\nself.earlier = np.zeros(3, int)"
MIXING = "\nself.earlier = self.m.copy()\nself.m = step.teacher > 0\nself.f = step.teacher < 0"


@pytest.mark.parametrize(
    ("what", "body"),
    [
        ("~", "self.y = ~self.m"),
        ("~", "self.y = ~self.earlier[1:]"),
        ("~", "self.y = ~(self.m & (step.teacher < 0.5))"),
        ("~", "self.y = ~np.where(step.touching, self.m, True)"),
        ("~", "self.y = ~np.stack([self.m, self.m]).T.ravel()[step.tick]"),
        ("~", "self.y = ~(step.teacher > 0 if step.touching else np.arange(3))"),
        ("~", "a = b = np.arange(3)\nfor _ in range(20):\n    self.y, a, b = ~a, b, b > 0"),
        ("+", "self.y = self.f + (step.teacher > -0.5)"),
        ("@", "self.y = self.f @ self.m"),
        ("indexing", "self.y = step.teacher[self.m].sum()"),
    ],
)
def test_a_mix_of_bools_and_numbers_is_refused_where_numpy_tells_them_apart(what, body):
    (result,) = compiled([rule(MIXED, learn=body + MIXING)])
    assert f": {what} means one thing for bools" in result.get("error", ""), result


@pytest.mark.parametrize(
    "body",
    [
        "self.y = ~(1 * self.m)",
        "self.y = ~self.m.astype(int) + ~int(self.m[0])",
        "self.y = ~self.m.astype(bool)",
        "self.y = step.teacher + self.f * self.m - 1 * self.f @ self.m",
        "self.y = step.teacher[1 * self.m]",
    ],
)
def test_a_mix_of_bools_and_numbers_is_fine_elsewhere(body):
    source = rule(MIXED, learn=body + MIXING)
    (result,) = compiled([source])
    assert result.get("agree"), result
    assert differences(source, result) == [[], [], []]


MAIN = """
if __name__ == "__main__":
    import sys
    while True:
        with open(f"{sys.argv[1]!r}") as file:
            print({0x10: 1j}, [x for x in file])
else:
    GAIN = 0.5
if __name__ == '__main__': print(f"{GAIN}")"""


def test_a_file_as_people_save_it_gives_what_a_clean_one_does():
    act = "return GAIN * observation[:2]"
    saved = "\N{BYTE ORDER MARK}#!/usr/bin/env python\n# η, 学習\n" + rule(act=act) + MAIN
    saved = saved.replace("    ", "\t").replace("\n", "\r\n")
    clean, result = compiled([rule(act=act, top="GAIN = 0.5"), saved])
    assert result["robots"] == clean["robots"]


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
        ("if observation[0] > 0:\n    x = 1\nreturn x, x", "x is not set on every path"),
        ("if observation[0] > 0:\n    return 1, 1", "does not always return"),
        ("self.w = observation", r"has the shape \(3,\)"),
        ("return np.eye(2)[range(2), range(2)]", "only one index can be an array"),
        ("m = np.eye(2)\nc = m[:, 0].ravel()\nm += 1\nreturn c", "line 11 changes in place"),
        ("a = np.where(True, 1, 2)\nb = a\na += 1\nreturn a, b", "line 11 changes in place"),
        ("return observation[:2].clip(min=0)", r"it takes \(a, a_min, a_max\)"),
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


@pytest.mark.parametrize("rate", ["0.7", "step.reward", "1e-25", "np.sqrt(step.reward)"])
@pytest.mark.parametrize("update", ["{w} + {rate} * {change}", "{change} + {w} * {rate}"])
def test_an_update_in_one_instruction_gives_what_separate_ones_do(update, rate):
    def source(form, shape, part, test):
        w = f"self.w{part}"
        value = update.format(w=w, rate=rate, change=f"({w} * step.modulation - self.v{part})")
        ramp = f"np.linspace(-1, 1, {np.prod(shape)}).reshape({shape})"
        init = f"self.w = {ramp}\nself.v = np.maximum({ramp}, 0)"
        return rule(init, learn=f"if {test}:\n    {w} = {form.format(value)}")

    shapes = (3,), (5, 19), (40, 33)
    cases = list(itertools.product(shapes, ["", "[..., 1:]"], ["True", "step.touching"]))
    sources = [source("{}", *case) for case in cases]
    apart = compiled([source("np.minimum({}, np.inf)", *case) for case in cases])
    for text, result, expected in zip(sources, compiled(sources), apart, strict=True):
        assert result.get("agree"), result
        assert result["robots"] == expected["robots"], text
        if "sqrt" not in rate:  # That one is NaN for some robots.
            assert differences(text, result) == [[], [], []], text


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
    table = "".join(path.read_text() for path in (ROOT / "core/rule/functions").glob("*.c"))
    names = re.findall(r'\{\{"([\w.]+)",\s*(?:"[^"]*"|REDUCING),\s*"', table)
    manual = (ROOT / "docs/rule-language.md").read_text()
    assert len(names) > 70
    assert [name for name in names if f"`{name}(" not in manual] == []
