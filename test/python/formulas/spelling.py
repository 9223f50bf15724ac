"""Random ways to write the same arithmetic, for PyTensor's functions or for exact ones."""

import functools
import operator
from random import Random

import numpy as np

SHAPE = (2, 2)

# Ordinary values first, then extreme ones.
DOMAINS = {
    "real": ([-2.25, -0.75, 0.375, 0.5, 1.25, 3], [-800, -110, -40, 0, 1e-20, 40, 110, 800, 801]),
    "high": ([0.25, 0.5, 1.25, 3], [798, 799.5, 800, 801]),
    "low": ([-0.25, -0.5, -1.25, -3], [-798, -799.5, -800, -801]),
    "small": ([-0.375, -0.125, 0.25, 0.5], [-3e-17, 0, 1e-20, 1e-9]),
    "negative": ([-3, -1.25, -0.5], [-800, -50, -1e-9, -1e-20]),
    "tail": ([-1.5, -0.25, 0.75, 2], [-30, -7, 1e-20, 7, 12, 30]),
    "positive": ([0.25, 0.75, 1.5, 4], [1e-30, 1e-10, 1e10, 1e30]),
    "huge": ([0.25, 0.75, 1.5, 4], [1e-200, 1e-150, 1e150, 1e200]),
    "zeros": ([0.25, 0.75, 1.5, 4], [0, 0, 2, 0.5]),
    "edge": ([-2, -0.5, 0.75, 1.5, 4], [-1, 0, 0, 2, 5000]),
    "weight": ([0.5, 0.75, 1.5, 2], [0.5, 0.75, 1.5, 2]),
}


class Speller:
    """`make_input(name, domain, shape, dtype)` gives each input."""

    def __init__(self, seed, library, make_input):
        self.random, self.library, self.make_input = Random(seed), library, make_input
        self.dtype = self.pick("float64", "float64", "float64", "float32")
        self.view_chance = self.pick(0, 0.2, 0.5)
        self.inputs = 0

    def __getattr__(self, name):
        return getattr(self.library, name)

    def pick(self, *options):
        return self.random.choice(options)

    def count(self):
        return self.pick(2, 2, 2, 3, 3, 3, 4, 5, 17, 18, 24)

    def input(self, domain, shape=None):
        """A matrix, or something that broadcasts to one."""
        if shape is None:
            shape = self.pick(SHAPE, SHAPE, SHAPE, (), SHAPE[1:], (SHAPE[0], 1))
        dtype = "float32" if self.random.random() < 0.03 else self.dtype
        self.inputs += 1
        return self.cast(self.make_input(f"x{self.inputs}", domain, shape, dtype), self.dtype)

    def matrix(self, domain):
        return self.input(domain, SHAPE)

    def real(self):
        """An input, or a little arithmetic on some."""
        x = self.input("real")
        return self.pick(*[lambda: x] * 4, lambda: self.neg(x), lambda: self.mul(0.5, x),
                         lambda: self.sub(x, self.input("weight")))()  # fmt: skip

    def many(self, domain):
        """Values that are near each other, so that each one counts in a sum of exponentials."""
        pool = [self.input(domain) for _ in range(self.pick(2, 3))]
        return [pool[k % len(pool)] + k // len(pool) / 8 for k in range(self.count())]

    def viewer(self):
        """A function that moves the elements of any matrix in the same way."""
        if self.random.random() >= self.view_chance:
            return lambda x: x
        views = self.random.choices(
            [
                self.transpose,
                lambda x: x[::-1],
                lambda x: x[:, [1, 1]],
                lambda x: x[[1, 0]],
                lambda x: self.reshape(self.reshape(x, (-1,)), SHAPE),
                lambda x: self.reshape(self.reshape(x, (-1,))[::-1], SHAPE),
                lambda x: self.broadcast_to(x[0], SHAPE),
                lambda x: self.broadcast_to(x[:, 1][:, None], SHAPE),
                lambda x: self.specify_shape(x, SHAPE),
                lambda x: self.cast(x, "float64"),
            ],
            k=self.pick(1, 1, 1, 2, 8),
        )

        def view(x):
            x = x if getattr(x, "ndim", 0) == 2 and self.is_full(x) else self.broadcast_to(x, SHAPE)
            return functools.reduce(lambda y, step: step(y), views, x)

        return view

    @staticmethod
    def is_full(x):
        return 1 not in (x.shape if isinstance(x, np.ndarray) else x.type.shape)

    def view(self, x):
        return self.viewer()(x)

    def combine(self, binary, variadic, values):
        values = self.random.sample(values, len(values))
        style = self.pick("chain", "chain", "tree", "variadic")
        if style == "variadic" and len(values) > 1:
            return variadic(*values)
        while len(values) > 1:
            at = self.random.randrange(len(values) - 1) if style == "tree" else 0
            values[at : at + 2] = [binary(*values[at : at + 2])]
        return values[0]

    def add(self, *terms):
        return self.combine(operator.add, self.library.add, terms)

    def mul(self, *factors):
        return self.combine(operator.mul, self.library.mul, factors)

    def neg(self, x):
        return self.pick(lambda: -x, lambda: -x, lambda: -1 * x, lambda: 0 - x)()

    def sub(self, a, b):
        return self.pick(lambda: a - b, lambda: a - b, lambda: self.add(a, self.neg(b)))()

    def div(self, a, b):
        return self.pick(*[lambda: a / b] * 3, lambda: a * (1 / b), lambda: b**-1 * a)()

    def square(self, x):
        return self.pick(lambda: x * x, lambda: x**2)()

    def logistic(self, x):
        return self.pick(
            lambda: self.sigmoid(x),
            lambda: self.sigmoid(x),
            lambda: self.div(1, self.add(1, self.exp(self.neg(x)))),
            lambda: self.div(self.exp(x), self.add(1, self.exp(x))),
        )()

    def weighted(self, x):
        return self.pick(*[lambda: x] * 3, lambda: self.mul(self.pick(0.5, 2, 3), x))()
