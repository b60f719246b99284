"""Writes random rules in the core subset, whose values stay finite and small."""

import math
import random

from rule_rig import rule

SIZES = [1, 2, 3, 3, 4, 5, 9, 17, 33]


class Writer:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.sizes = self.random.sample(SIZES, 3)
        self.arrays = {}  # each name that holds floats, with its shape
        self.scalars = ["self.rate", "self.whole", "0.3", "-1.7"]
        self.counters = []
        self.sources = []  # lists of floats to build other arrays from
        self.names = 0

    def one_of(self, *choices):
        return self.random.choice(choices)

    def shape(self):
        shape = tuple(self.one_of(*self.sizes) for _ in range(self.one_of(0, 1, 1, 2, 2, 2, 3)))
        return shape if math.prod(shape) < 1200 else shape[:2]

    def narrower(self, shape):
        """A shape that broadcasts to this one."""
        shape = shape[self.random.randint(0, len(shape)) :] if self.one_of(0, 1) else shape
        return tuple(self.one_of(size, size, 1) for size in shape)

    def leaf(self, shape):
        names = [name for name, own in self.arrays.items() if own == shape]
        if names and self.one_of(0, 1, 1, 1):
            return self.one_of(*names)
        if shape == () and self.one_of(0, 1):
            return self.one_of(*self.scalars)
        ramp = f"np.linspace(-0.913, {self.random.random():.4f}, {math.prod(shape)})"
        ramp = f"{ramp}.reshape({shape})" if shape else "0.37"
        if not self.sources:
            return ramp
        source = self.one_of(*self.sources)
        if len(shape) == 1 and shape[0] <= 7 and self.one_of(0, 1):
            return f"{source}[{7 - shape[0]}:]"
        return f"np.sin({ramp} * 3.1 + {source}[{self.random.randint(-7, 6)}])"

    def integer(self, shape, depth):
        if depth <= 0 or self.one_of(0, 0, 1):
            if shape == () and self.one_of(0, 1):
                return self.one_of("self.count", "3", *self.counters)
            if self.one_of(0, 1):
                return f"np.array({self.real(shape, depth - 1)} * 3.37 + 0.123).astype(int)"
            wide = self.real((*shape, self.one_of(2, 3)), 0) if len(shape) < 3 else None
            return f"np.{self.one_of('argmax', 'argmin')}({wide}, axis=-1)" if wide else "2"
        a, b = self.integer(shape, depth - 1), self.integer(self.narrower(shape), depth - 1)
        forms = ["({a} + {b})", "({a} - {b})", "({a} * {b} % 11)", "({a} // (abs({b}) + 1))"]
        forms += ["({a} % -(abs({b}) + 1))", "np.maximum({a}, {b})", "({a} ^ {b})", "(-{a} >> 1)"]
        return self.one_of(*forms, "(np.sign({a}) + ({b} > 0))").format(a=a, b=b)

    def condition(self, shape, depth):
        test = (
            f"({self.real(shape, depth - 1)} {self.one_of('<', '>=')} {self.random.random() / 3})"
        )
        if depth <= 0 or self.one_of(0, 1):
            return test
        other = self.condition(shape, depth - 1)
        if shape:
            return self.one_of(f"({test} & ~{other})", f"({test} | {other})")
        many = self.condition((self.one_of(*self.sizes),), 0)
        return self.one_of(
            f"({test} and not {other})",
            f"({test} or {other})",
            f"{many}.{self.one_of('any', 'all')}()",
            f"(-1 <= {self.integer((), 1)} < 2)",
        )

    def real(self, shape, depth):
        if depth <= 0:
            return self.leaf(shape)
        return self.one_of(self.unary, self.binary, self.binary, self.along, self.moved)(
            shape, depth
        )

    def unary(self, shape, depth):
        forms = ["np.tanh({})", "np.sin({})", "np.cos({})", "(-{})", "abs({})", "np.exp(-abs({}))"]
        forms += ["np.log(abs({}) + 0.5)", "np.sqrt(abs({}) + 0.1)", "np.clip({}, -0.5, self.rate)"]
        forms += ["(np.tanh({}) ** 3)", "((abs({}) + 0.2) ** 0.7)", "np.floor({} * 2.13 + 0.177)"]
        forms += ["np.expm1(np.sin({}))", "np.log1p(abs({}))", "(({} + 0.0713) % 0.77)"]
        return self.one_of(*forms).format(self.real(shape, depth - 1))

    def binary(self, shape, depth):
        a, b = self.real(shape, depth - 1), self.real(self.narrower(shape), depth - 1)
        form = self.random.randrange(12)
        if form == 0:
            return f"({self.real(shape, 0)} if {self.condition((), depth - 1)} else {a})"
        if form == 1:
            return f"np.where({self.condition(self.narrower(shape), depth - 1)}, {a}, {b})"
        if form == 2:
            return f"({a} + 0.1 * {self.integer(self.narrower(shape), depth - 1)})"
        if form == 3:
            return f"({a} * {self.condition(self.narrower(shape), depth - 1)})"
        forms = ["({} + {})", "({} - {})", "({} * {})", "({} * {})", "({} / (abs({}) + 0.7))"]
        forms += ["np.maximum({}, {})", "np.minimum({}, {})", "np.arctan2({}, abs({}) + 0.1)"]
        return self.one_of(*forms, "limited({}, {})").format(*self.one_of((a, b), (b, a)))

    def along(self, shape, depth):
        size = self.one_of(*self.sizes, 24)
        if len(shape) > 2:
            return self.binary(shape, depth)
        if self.one_of(0, 1):
            cut = self.random.randint(max(len(shape) - 1, 0), min(len(shape), 1))
            a, b = (*shape[:cut], size), (size, *shape[cut:])
            return f"({self.real(a, depth - 1)} @ {self.real(b, depth - 1)} / {size})"
        axis = self.random.randint(0, len(shape))
        wide = self.real((*shape[:axis], size, *shape[axis:]), depth - 1)
        name = self.one_of("sum", "mean", "max", "min", "linalg.norm")
        if shape == () and self.one_of(0, 1):
            return f"np.tanh(np.{name}({self.real(self.shape() or (2,), depth - 1)}) / 99)"
        return f"(np.{name}({wide}, axis={axis}) / {size**0.5:.3f})"

    def moved(self, shape, depth):
        axis = self.random.randint(0, max(len(shape) - 1, 0))
        before, after, lead = shape[:axis], shape[axis + 1 :], ":, " * axis
        form = self.random.randrange(7) if shape else 0
        if form == 0 and len(shape) < 3:
            wide = self.real((*before, 3, *shape[axis:]), depth - 1)
            return f"{wide}[{lead}{self.integer((), depth - 1)} % 6 - 3]"
        if form == 1:
            return f"{self.real(shape[::-1], depth - 1)}.T"
        if form == 2:
            return f"{self.real(shape[::-1], depth - 1)}.reshape({shape})"
        if form == 3 and shape[axis] > 1:
            cut = self.random.randrange(1, shape[axis])
            a, b = (self.real((*before, n, *after), depth - 1) for n in (cut, shape[axis] - cut))
            return f"np.concatenate([{a}, {b}], axis={axis})"
        if form == 4:
            wide = self.real((*before, 4, *after), depth - 1)
            return f"{wide}[{lead}({self.integer((shape[axis],), 0)}) % 4]"
        if form == 5 and len(shape) == 2:
            return f"np.outer({self.real(shape[:1], depth - 1)}, {self.real(shape[1:], depth - 1)})"
        cut, size = self.one_of(("::-1", 0), ("1:", 1), ("1::2", shape[axis]), (":-2", 2))
        return f"{self.real((*before, shape[axis] + size, *after), depth - 1)}[{lead}{cut}]"

    def fresh(self, shape):
        return f"np.tanh({self.real(shape, self.random.randint(0, 3))})"

    def write_part(self, name, shape):
        axis = self.random.randrange(len(shape))
        before, after, lead = shape[:axis], shape[axis + 1 :], ":, " * axis
        operator = self.one_of("=", "+=", "*=")
        if self.one_of(0, 1):
            index = f"{self.integer((), 1)} % {shape[axis]}"
            return f"{name}[{lead}{index}] {operator} {self.fresh(self.narrower(before + after))}"
        if self.one_of(0, 0, 1):
            return f"{name}[{lead}1:] = {name}[{lead}:-1]"
        first, step = self.random.randrange(shape[axis]), self.one_of(1, 1, 2, -1)
        part = (*before, len(range(shape[axis])[first::step]), *after)
        return f"{name}[{lead}{first}::{step}] {operator} {self.fresh(self.narrower(part))}"

    def block(self, depth, ending=None):
        arrays, counters = dict(self.arrays), list(self.counters)
        lines = [line for _ in range(self.random.randint(1, 3)) for line in self.statement(depth)]
        lines += [ending()] if ending else []
        self.arrays, self.counters = arrays, counters
        return ["    " + line for line in lines]

    def statement(self, depth):
        name, shape = self.one_of(*self.arrays.items())
        form = self.random.randrange(10 if depth > 0 else 6)
        self.names += 1
        if form == 0:
            shape, name = self.shape(), f"x{self.names}"
            line = f"{name} = {self.fresh(shape)}"
            self.arrays[name] = shape
            return [line]
        if form == 1:
            return [f"{name} {self.one_of('+=', '-=', '*=')} {self.fresh(self.narrower(shape))}"]
        if form == 2 and shape:
            return [self.write_part(name, shape)]
        if form == 3:
            other = self.one_of(*[other for other, own in self.arrays.items() if own == shape])
            return [f"{name}, {other} = {other}, {self.fresh(shape)}"]
        if form == 4:
            return [f"self.count = int({self.integer((), 2)}) % 7"]
        if form in (6, 7):
            lines = [f"if {self.condition((), 1)}:"]
            lines += self.block(depth - 1, self.ending if self.one_of(0, 0, 0, 1) else None)
            return lines + (["else:", *self.block(depth - 1)] if form == 7 else [])
        if form == 8:
            self.counters.append(f"i{self.names}")
            head = f"for i{self.names} in range({self.one_of('2', '3', '1, 20', '5, 0, -2')}):"
            return [head, *self.block(depth - 1)]
        return [f"{name} = {self.fresh(shape)}"]

    def method(self, sources, ending):
        self.sources, self.ending = sources, ending
        return "\n".join(self.block(2) + self.block(2, ending))

    def text(self):
        init = ["self.count = 0"]
        for name in ("self.a", "self.b", "self._c", "self._d"):
            shape = self.shape()
            init.append(f"{name} = np.tanh({self.leaf(shape)})")
            self.arrays[name] = shape
        act = self.method(["observation"], lambda: f"return {self.real((2,), 2)}")
        self.scalars += ["step.reward", "step.modulation", "step.action[1]", "step.teacher[2]"]
        self.counters += ["step.tick", "(1 * step.touching)", "int(step.terminated)"]
        learn = self.method(["step.observation", "step.next_observation"], lambda: "return")
        top = "def limited(a, b, most=1.5):\n    if np.max(a) > most:\n        return b + a * 0\n"
        return rule("\n".join(init), act, learn, "rate = 0.6\nwhole = 1", top + "    return a + b")


def random_rule(seed):
    return Writer(seed).text()
