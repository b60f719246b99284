"""Makes up rules in everyday NumPy: with views, aliases, masks, helpers, branches and loops."""

import random

TEMPLATE = """
import math

START = np.sin(np.arange(12) * 1.7).reshape(3, 4)


def squash(x, gain=1.0):
    if x.sum() > 1.5:
        return np.tanh(x) * gain
    return x / (1 + abs(x))


class Layer:
    def __init__(self, scale):
        self.W = START * scale
        self.calls = 0

    def __call__(self, x):
        self.calls += 1
        return np.tanh(self.W @ x)[[0, 1, 2, 0]]


class Made(hebbd.Rule):
    rate = 0.3
    count = 3

    def __init__(self, trial):
        self.M = START.copy()
        self.v = START[1] * self.rate
        self._u = np.zeros(4)
        self.layers = [Layer(0.5), Layer(-self.rate)]
        self.table = {{"a": np.full(4, 0.25), "b": START[2] + 0}}
        self.s, self._k, self._last = 0.1, 0, None

    def act(self, observation):
        a, b, s, k = np.sin(7 * observation[1:5]), self.v * 0.5, float(observation[5]) - 0.3, 1
{act}
        return np.sin(a.sum() + 2 * b.sum() + s + k + self.s + self._k + self._u.sum())

    def learn(self, step):
        a, b = np.cos(5 * step.observation[4:8]), np.sin(9 * step.next_observation[:4])
        s, k = step.modulation + 0.21, step.tick % 3
{learn}
"""

FORMS = {
    "vector": [
        "np.tanh({vector} {op} {vector})",
        "np.sin({vector} {op} {number})",
        "np.tanh({number} {op} {vector})",
        "np.where({flags}, {vector}, {number})",
        "np.clip({vector}, -0.5, self.rate)",
        "np.maximum({vector}, {vector})",
        "np.roll({vector}, 1)",
        "({vector})[::-1]",
        "({vector})[[2, 0, 0, 3]]",
        "({vector} * {flags})",
        "({vector} if {test} else {vector})",
        "squash({vector}, gain=self.rate)",
        "np.tanh({vector}[:3] @ self.M)",
        "np.sin(np.cumsum({vector}))",
        "np.sort({vector})",
        "np.append({vector}[1:], {number})",
        "np.array([{number}, 0.5, {number}, -1])",
        "np.tanh(self.M[{index}] + self.M.T.mean(axis=1))",
        "self.layers[{bit}]({vector})",
        "np.r_[{vector}[:2], self.M[1:, {index}]]",
    ],
    "number": [
        "math.sin({number} {op} {number})",
        "np.tanh({vector} @ {vector})",
        "{vector}[{index}]",
        "float({vector}.max())",
        "np.std({vector})",
        "max({number}, {number})",
        "({number} if {test} else 0.5)",
        "np.tanh(({vector} + 0)[{flags}].sum())",
        "np.tanh(sum(x * x for x in {vector}))",
        "[0.2, -0.7, 0.4][{index}]",
        "np.tanh(self.M[:{index} + 1].sum())",
    ],
    "test": [
        "{number} > 0.13",
        "{index} == 1",
        "({flags}).any()",
        "not {test}",
        "({test} and {test})",
        "({test} or {test})",
        "-0.41 < {number} < 0.37",
    ],
    "flags": ["({vector} > 0.17)", "~{flags}", "({flags} & ({vector} < 0.61))"],
    "index": ["({index} + 1) % 3", "int({test})", "min(int(np.count_nonzero({flags})), 2)"],
}
LEAVES = {
    "vector": ["a", "b", "a", "b", "self.v", "self._u", "self.M[1]", 'self.table["a"]'],
    "number": ["s", "self.s", "self.rate", "0.7", "a[2]", "b[0]"],
    "test": ["s > 0.11", "a[0] < 0.23", "b[1] > -0.19", "self._k % 2 == 0"],
    "flags": ["(a > 0.07)", "(b < 0.29)"],
    "index": ["0", "2", "k % 3", "self._k % 3"],
    "op": ["+", "-", "*"],
    "bit": ["0", "1", "int(a[1] > 0.31)"],
    "array": ["a", "b", "self.v", "self._u", 'self.table["a"]', 'self.table["b"]'],
}
STATEMENTS = [
    "{array} = {vector}",
    "{array} = {vector} * 0.9",
    "{array} *= np.cos({vector})",
    "{array}[1:3] = {vector}[:2] * 0.5",
    "{array}[{index}] = {number}",
    "{array}[{flags}] *= -0.5",
    "{array}[{flags}] = {number}",
    "a, b = b, {vector}",
    "s = {number}",
    "k = {index}",
    "self.s, s = s, self.s",
    "self.s = {number}",
    "self._k += {test}",
    "self.M[{index}] = {vector} * 0.8",
    "self.M[:, {flags}] *= 0.9",
    "self.M.T[1:3, {index}] = {number}",
    "self.M = np.tanh(self.M + np.outer({vector}[:3], {vector}))",
    "self.layers[{bit}].W *= np.cos({number})",
    "self._last = {number} if self._last is None else math.cos(self._last + s); s = self._last",
]
HEADS = [
    "if {test}:",
    "if {test}:",
    "for _ in range(2):",
    "for j in range(self.count * 4):",
    "for j in np.flatnonzero({flags}):",
    "for layer in self.layers:",
]


class Parts:
    """Fills each place in a text with a new random part."""

    def __init__(self, chance, depth):
        self.chance, self.depth = chance, depth

    def __getitem__(self, kind):
        if kind not in FORMS or self.depth == 0 or self.chance.random() < 0.4:
            part = self.chance.choice(LEAVES[kind])
        else:
            part = self.chance.choice(FORMS[kind]).format_map(Parts(self.chance, self.depth - 1))
        return f"({part})" if kind in ("test", "index") else part


def block(chance, count, depth, ending, in_loop=False):
    lines = []
    for _ in range(count):
        if depth == 0 or chance.random() < 0.7:
            lines.append(chance.choice(STATEMENTS).format_map(Parts(chance, 2)))
            continue
        head = chance.choice(HEADS).format_map(Parts(chance, 1))
        is_if = head.startswith("if")
        body = block(chance, chance.randint(1, 2), depth - 1, ending, in_loop or not is_if)
        if head.startswith("for j"):
            body.append("b[j % 4] = np.sin(j + a[j % 2])")
        elif is_if and chance.random() < 0.3:
            body.append(chance.choice([ending, "break", "continue"] if in_loop else [ending]))
        lines += [head, *[f"    {line}" for line in body]]
        if is_if and chance.random() < 0.5:
            lines += ["else:", *[f"    {line}" for line in block(chance, 1, 0, ending)]]
    return lines


def random_rule(seed):
    chance = random.Random(seed)
    act, learn = (
        "\n".join(" " * 8 + line for line in block(chance, 4, 2, ending))
        for ending in ("return np.tanh(s)", "return")
    )
    return TEMPLATE.format(act=act, learn=learn)
