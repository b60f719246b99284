"""Everyday NumPy, as people write it in rules."""

# Each is a value of a vector `x` of 6 numbers, a 3 by 4 matrix `M`, and a whole number `k` below 3.
EXPRESSIONS = """
np.hstack((1, x)), np.vstack([x, x * 2]), np.column_stack([x, -x]), np.stack([x, x], axis=1)
np.r_[x, 1.0, 0:3], np.c_[x, x], np.append(M, x[:4][None], 0), np.insert(x, 2, 5.0), np.delete(x, 1)
np.tile(x, 2), np.repeat(x, 3), np.flip(M), np.roll(M, 1, 0), np.rot90(M), np.split(x, 2)[1]
np.pad(x, 2), np.pad(x, 1, mode="wrap"), np.diag(x), np.diag(M), np.diag(x, 1), np.triu(M, 1)
M.reshape(2, 3, 2).transpose(1, 0, 2), M.T.ravel(), M.flatten(), np.expand_dims(x, 1).squeeze()
M[[0, 2], [1, 3]], M[:, [3, 0]], M[k], M[:, k], M[k, -k], M[::-1, ::2], x[np.array([k, 2 * k])]
M[np.arange(3), M.argmax(1)], np.take(x, [k, 1]), np.eye(3)[k], x[..., None], np.trace(M)
x[x > 0].sum(), x[x > -2].mean(), (x[x > -2] ** 2).max(), len(x[x > 0]), M[M > 0].sum()
M[x[:3] > 0].sum(0), M[:, x[:4] > 0] @ x[:4][x[:4] > 0], x[: k + 1].std(), x[k:].argmax()
x[np.where(x > 0)].sum(), x[np.flatnonzero(x > -2)[-1]], x[x >= x.min()][0], np.any(x[x > 0] > 0.5)
np.sort(x), np.argsort(-x), np.sort(M, axis=0), np.median(x), np.percentile(M, 30, axis=1)
np.sort(np.argpartition(x, -2)[-2:]), np.partition(x, 2)[2], sorted(x)[1], np.ptp(x), np.prod(x)
np.diff(x, prepend=0), np.diff(M, axis=0, prepend=x[0], append=M[:1]), np.diff(x > 0)
np.isin(np.arange(6), np.argsort(x)[-2:]), np.isin(k, [1, 2]), np.isin(M > 0, [True])
np.cumsum(M, 1), np.diff(x), np.var(M, axis=0, ddof=1), np.average(x, weights=np.arange(6))
M.sum(axis=1, keepdims=True), np.linalg.norm(M, axis=0), np.linalg.norm(x, 1), np.linalg.norm(M, 2)
np.einsum("ij,j->i", M, x[:4]), np.einsum("i,j", x, x), np.tensordot(M, M.T, 1), np.inner(x, x)
np.stack([M, M]) @ M.T, np.multiply.outer(x, x), np.subtract.outer(x, x), np.dot(2, x), M.dot(M.T)
np.linalg.solve(M @ M.T + np.eye(3), x[:3]), np.linalg.inv(M @ M.T + np.eye(3))
*np.linalg.qr(M.T + np.eye(4, 3)), np.bincount([k, 1], minlength=3)
np.apply_along_axis(np.cumsum, 0, M), np.vectorize(lambda v: v if v > 0.5 else 0.0)(x)
np.max(np.abs(np.linalg.eigvals(M[:, :3]))), np.convolve(x, [1, 2, 3], "same")
np.digitize(x, [-0.5, 0.1, 0.6])
np.searchsorted([-0.2, 0.4], x[0]), np.interp(x, [-1, 0, 1], [3, 1, 2])
np.select([x > 0.5, x < 0], [x, -x], 2), np.heaviside(x, 0), np.logaddexp(0, x), np.log2(x + 2)
np.arctan(x), np.arccos(x / 2), np.sinh(x)
np.arctanh(x / 2), np.hypot(x, 1), np.cbrt(x), np.exp2(x)
np.round(3 * x), np.round(x, 1), np.trunc(3 * x)
np.ceil(3 * x), (3 * x).astype(int), x % 0.3, x // 0.3
np.divide(1, x, out=np.zeros(6), where=x > 0.1), np.nan_to_num(x)
np.isclose(x, x[0]), np.fmax(x, 0)
(x > 0) + (x > 0.5), (x > 0) * 2 - 1, (x > 0) ^ (x > 0.5), ~(x > 0), np.logical_or(x > 0.5, x < 0)
(float(x[0]) > 0) + (float(x[1]) > 0), k << 2 | 1, k & 1, ~k
2**k, -k // 2, divmod(k + 5, 2), round(3 * x[0])
math.exp(x[0]), math.floor(3 * x[1]), math.atan2(x[0], x[1]), math.log(x[0] + 2, 10), math.erf(x[2])
max(x), min(x[0], x[1], 0.2), sum(x)
abs(x[0]), any(x > 0.9), all(v > -0.9 for v in x), float(x[:1][0])
max(range(6), key=lambda i: x[i]), [3, 5, 7][k]
{0: 1.5, 1: 2.5, 2: -1}[k], k in (0, 2), x.tolist()[2]
np.full((2, 2), x[0]), np.zeros_like(M)
np.ones_like(x, dtype=int), np.linspace(x[0], 1, 4), np.float32(x[0])
np.array([[x[0], 1], [k, x[1]]])
np.array([v if v > 0 else 0.1 * v for v in x]), np.unravel_index(M.argmax(), M.shape)
np.array(2.5).astype(int), np.sum([0.5, 1.5]).astype(np.float32)
"""

EXPRESSION_RULE = """
import math


class Idiom(hebbd.Rule):
    def __init__(self, trial):
        pass

    def act(self, observation):
        x = np.sin(9 * observation[:6] + np.arange(6) + 0.4)
        M = np.sin(np.arange(12) ** 2 + observation[5] + 0.3).reshape(3, 4)
        k = int(observation[4] * 40.7) % 3
        self.all = np.concatenate([np.ravel(np.array(value, dtype=float)) for value in [{}]])
        return np.sin(self.all @ np.cos(np.arange(len(self.all))))
"""

# Each is a whole rule that draws no random numbers.
RULES = {
    "a flat genome with views of it": """
        class Genome(hebbd.Rule):
            def __init__(self, trial):
                self.theta = np.sin(np.arange(16.0))
                self._W, self._b = self.theta[:12].reshape(3, 4), self.theta[12:15]

            def act(self, observation):
                return np.tanh(self._W @ observation[:4] + self._b).sum() / 3

            def learn(self, step):
                self._W += 0.1 * np.outer(self._b, step.observation[:4])
                self.theta *= 0.95
    """,
    "a delay line that fills up": """
        from collections import deque

        class Delayed(hebbd.Rule):
            def __init__(self, trial):
                self.past = deque(maxlen=4)

            def act(self, observation):
                self.past.append(observation[3])
                return np.mean(self.past) if len(self.past) > 2 else 0.0
    """,
    "a window of rewards, and a memory of steps": """
        import collections

        class Replay(hebbd.Rule):
            def __init__(self, trial):
                self.w = np.zeros(4)
                self._rewards = collections.deque(maxlen=10)
                self._memory = collections.deque(maxlen=400)

            def act(self, observation):
                return np.tanh(self.w @ observation[:4])

            def learn(self, step):
                usual = np.mean(self._rewards) if self._rewards else 0.0
                self._rewards.append(step.modulation)
                self._memory.append((step.observation[:4], step.modulation - usual))
                seen, gain = self._memory[len(self._memory) // 2]
                self.w += gain * seen + self._rewards[0] - max(self._rewards) / 3
    """,
    "modes that are words": """
        class Modes(hebbd.Rule):
            def __init__(self, trial):
                self.mode, self.left = "cruise", 0

            def act(self, observation):
                if self.mode == "cruise" and observation[5] > 0.3:
                    self.mode, self.left = "turn", 3
                elif self.mode == "turn":
                    self.left -= 1
                    if not self.left:
                        self.mode = "cruise"
                return {"cruise": 0.1, "turn": -0.8}[self.mode]
    """,
    "attributes that appear later": """
        class Lazy(hebbd.Rule):
            def act(self, observation):
                if not hasattr(self, "w"):
                    self.w, self.trace = np.zeros(len(observation[self.trial.rays])), 0
                self.trace = 0.5 * self.trace + observation[self.trial.rays]
                self.w += 0.01 * self.trace
                return np.sin(self.w @ self.trace * self.trial.params["robot_speed"])
    """,
    "inheritance, dataclasses and closures": """
        import copy
        from dataclasses import dataclass, field
        from functools import partial

        @dataclass
        class Unit:
            gain: float
            w: np.ndarray = field(default_factory=lambda: np.full(4, 0.1))

            def __call__(self, x):
                return np.tanh(self.gain * self.w @ x)

        class Base(hebbd.Rule):
            gain = 2.0

            def __init__(self, trial):
                super().__init__(trial)
                self.unit = Unit(self.gain)

            def act(self, observation):
                return self.unit(observation[:4])

        class Child(Base):
            def __init__(self, trial):
                super().__init__(trial)
                self.target = copy.deepcopy(self.unit)
                offset = np.array([0.1, 0.2, 0.3, 0.4]) * self.gain
                self._shift = lambda x: x[:4] - offset if offset[0] > 0 else x[:4]
                self._limit = partial(np.clip, a_min=-0.9, a_max=0.9)

            def act(self, observation):
                if observation[0] > 0.9:
                    return 0.0
                return self._limit(super().act(observation) - self.target(self._shift(observation)))

            def learn(self, step):
                self.unit.w += 0.1 * step.observation[:4]
                if step.tick % 4 == 3:
                    self.target.w[:] = self.unit.w
    """,
    "loops over single synapses": """
        class Loops(hebbd.Rule):
            def __init__(self, trial):
                self.w = np.zeros((30, 44))
                for i in range(30):
                    self.w[i, i] = 0.3

            def act(self, observation):
                for i, value in enumerate(observation[:8]):
                    if value > 0.8:
                        break
                else:
                    i = -1
                return np.sin(i + self.w.sum())

            def learn(self, step):
                for i in range(30):
                    post = 0
                    for j in range(44):
                        post += self.w[i, j] * step.observation[j]
                    for j in range(44):
                        if step.observation[j] > 0.4:
                            self.w[i, j] += 0.001 * post
    """,
    "an alias that is made on some ticks": """
        class Best(hebbd.Rule):
            def __init__(self, trial):
                self.w, self.best = np.zeros(3), np.ones(3)

            def act(self, observation):
                return np.sin(self.best.sum())

            def learn(self, step):
                if step.tick % 5 == 1:
                    self.best = self.w
                elif step.tick % 5 == 3:
                    self.w = self.w * 0.5
                self.w += step.observation[:3]
    """,
    "winners, counts and a parameter that decays": """
        class Winners(hebbd.Rule):
            k = 2
            rate = 0.5

            def __init__(self, trial):
                self.W = np.sin(np.arange(30.0) ** 2).reshape(6, 5)
                self.wins = np.zeros(6, int)

            def act(self, observation):
                with np.errstate(all="ignore"):
                    best = np.argsort(self.W @ (observation[:5] + 0.1))[-self.k :]
                self.W[best] += self.rate * (observation[:5] - self.W[best])
                np.add.at(self.wins, best, 1)
                self.rate *= 0.9
                if not np.isfinite(self.W).all():
                    raise FloatingPointError("it blew up")
                return np.sin(self.wins @ np.arange(6) + self.W.sum())
    """,
}

# What cannot be compiled, with a word of the reason. The line at fault is the one with the comment.
REFUSED = [
    ("side effect", "print(observation)  # here"),
    ("all trials share", "LOG.append(1)  # here"),
    ("all trials share", "TABLE[0] += observation[0]  # here"),
    ("all trials share", "Refused.calls += 1  # here"),
    ("all trials", "global COUNT; COUNT += 1  # here"),
    ("`time`", "self.at = time.time()  # here"),
    ("a shape|`zeros`", "np.zeros(int(observation[0] * 9))  # here"),
    ("length depends", "np.concatenate([observation[observation > 0], [1]])  # here"),
    ("`unique`", "np.unique(observation)  # here"),
    ("key of a dict", "self.seen = {tuple(observation): 1}  # here"),
    ("loop|branches", "while observation[0] > 0.1: observation = observation / 2  # here"),
    ("`except`", "try: 1 / float(observation[0])\n        except ZeroDivisionError: pass  # here"),
    ("seed a generator", "np.random.default_rng(self.trial.seed)  # here"),
    ("type uint8", "self.counts = np.zeros(2, np.uint8)  # here"),
    ("type float16", "observation.astype(np.float16)  # here"),
    ("ValueError", "observation @ np.zeros(3)  # here"),
]

REFUSED_RULE = """
import time

LOG, TABLE, COUNT = [], np.zeros(3), 0


class Refused(hebbd.Rule):
    calls = 0

    def act(self, observation):
        {}
        return 0
"""
