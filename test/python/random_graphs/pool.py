"""The values that a random graph has so far."""

from dataclasses import dataclass

import numpy as np
import pytensor.tensor as pt

DTYPES = ["float64"] * 8 + ["float32"] * 2 + ["int64"] * 2 + ["bool"]
DTYPES += ["int8", "int16", "int32", "uint8", "uint16", "uint32", "uint64"]
LENGTHS = [0, 1, 1, 2, 2, 3, 3, 3, 3, 4, 5, 5, 9, 17]


class Unsuitable(Exception):
    """A step found no operands that it can use."""


@dataclass(frozen=True)
class Item:
    variable: pt.TensorVariable
    shape: tuple[int, ...]
    # Only values without rounding error may reach a comparison, a floor or the like.
    exact: bool

    @property
    def is_float(self):
        return self.variable.dtype.startswith("float")


def make_array(random, shape, dtype):
    """Small multiples of a quarter, so that sums and products are exact."""
    low = 0 if dtype == "bool" or dtype.startswith("u") else -6
    whole = np.array(
        [random.randint(low, 1 if dtype == "bool" else 6) for _ in range(int(np.prod(shape)))]
    )
    return (whole / 4 if dtype.startswith("float") else whole).astype(dtype).reshape(shape)


class Pool:
    def __init__(self, items=(), arguments=None, depth=0):
        self.items = list(items)
        self.arguments = {} if arguments is None else arguments
        self.depth = depth
        self.random = None

    def nested(self, items):
        return Pool([*self.items, *items], self.arguments, self.depth + 1)

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, test=lambda item: True):
        """Prefers recent values, so that graphs get deep."""
        found = [item for item in self.items if test(item)]
        if not found:
            raise Unsuitable
        return found[-1 - int(self.random.expovariate(0.6)) % len(found)]

    def given(self, value):
        """`value` as a constant or as an argument, whose lengths may or may not be declared."""
        value = np.asarray(value)
        if self.chance(0.35):
            return pt.constant(value, dtype=value.dtype.name)
        shape = [n if n == 1 or self.chance(0.4) else None for n in value.shape]
        variable = pt.tensor(dtype=value.dtype.name, shape=shape)
        self.arguments[variable] = value
        return variable

    def fresh(self, shape=None, dtype=None):
        if shape is None:
            shape = tuple(self.random.choices(LENGTHS, k=self.random.choice([0, 1, 1, 1, 2, 2, 3])))
        return Item(
            self.given(make_array(self.random, shape, dtype or self.random.choice(DTYPES))),
            shape,
            True,
        )

    def fitting(self, shape, test=lambda item: True, dtype=None):
        """A value that broadcasts to `shape`."""

        def fits(item):
            axes = zip(
                item.shape[::-1], item.variable.broadcastable[::-1], shape[::-1], strict=False
            )
            return (
                len(item.shape) <= len(shape)
                and test(item)
                and all(n == m or stretches for n, stretches, m in axes)
            )

        if self.chance(0.75) and any(map(fits, self.items)):
            return self.pick(fits)
        tail = shape[self.random.randint(0, len(shape)) :]
        item = self.fresh(tuple(1 if self.chance(0.2) else n for n in tail), dtype)
        if not test(item):
            raise Unsuitable
        return item
