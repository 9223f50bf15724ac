"""Runs one random graph both ways, and shrinks it if they differ."""

import warnings
from dataclasses import dataclass, replace
from random import Random

import numpy as np
import pytensor
from pytensor.graph.traversal import ancestors

import tgraph

from . import derivatives, host, upstream
from .pool import Pool
from .steps import REFERENCE, grow

OPTIONAL_PHASES = [
    "merge",
    "useless",
    "canonicalize",
    "stabilize",
    "expand",
    "structure",
    "routines",
    "scan",
    "blas",
    "specialize",
    "uncanonicalize",
    "scalarize",
    "reroll",
    "fusion",
    "post-fusion",
    "in-place",
]


class NoReference(Exception):
    """PyTensor cannot build or run this graph."""


@dataclass(frozen=True)
class Case:
    seed: int
    steps: tuple[int, ...]
    output_count: int
    excluded: tuple[str, ...]
    through_upstream: bool = False
    differentiates: bool = False
    device: str = "cpu"

    @classmethod
    def of(cls, seed, through_upstream=False, differentiates=False, device="cpu"):
        random = Random(seed)
        steps = tuple(random.getrandbits(32) for _ in range(random.randint(2, 14)))
        excluded = random.sample(OPTIONAL_PHASES, random.choice([0, 0, 0, 1, 4]))
        choices = tuple(excluded), through_upstream, differentiates, device
        return cls(seed, steps, random.randint(1, 4), *choices)

    def make_mode(self):
        # These graphs are too small to gain by a GPU, so most are forced onto it.
        included = ["fast_run", "place-all"] if self.seed % 8 else ["fast_run"]
        return tgraph.mode(include=included, exclude=self.excluded, verify=True, device=self.device)

    def build(self):
        pool = Pool()
        pool.random = Random(self.seed)
        pool.items = [pool.fresh() for _ in range(3)]
        grow(pool, self.steps)
        return pool.arguments, [item.variable for item in pool.items[-self.output_count :]]

    def find_difference(self):
        """A description, or None."""
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            try:
                arguments, outputs = self.build()
                expected = run(arguments, outputs, REFERENCE)
                if self.differentiates:
                    problem = derivatives.Problem(arguments, outputs, expected, self.seed)
            except Exception as error:
                raise NoReference(
                    f"{type(error).__name__}: {error}".splitlines()[0][:90]
                ) from error
            try:
                if self.differentiates:
                    mode = self.make_mode()
                    return problem.find_difference(mode, 2e-3 if uses_float32(outputs) else 1e-8)
                if self.through_upstream:
                    route = host if self.seed % 2 else upstream
                    actual = route.run(arguments, outputs, self.excluded)
                else:
                    actual = run(arguments, outputs, self.make_mode())
            except Exception as error:
                return f"raised {error!r}"
        tolerance = 2e-4 if uses_float32(outputs) else 1e-9
        differences = (describe(*pair, tolerance) for pair in zip(actual, expected, strict=True))
        return next(filter(None, differences), None)

    def shrink(self):
        """A case that still fails, and from which nothing more can be taken."""
        smaller = [
            replace(self, steps=self.steps[:k] + self.steps[k + 1 :])
            for k in range(len(self.steps))
        ]
        smaller += [replace(self, excluded=())] * bool(self.excluded)
        smaller += [replace(self, output_count=count) for count in range(1, self.output_count)]
        for case in reversed(smaller):
            try:
                if case.find_difference():
                    return case.shrink()
            except NoReference:
                continue
        return self

    def report(self):
        arguments, outputs = self.build()
        listing = tgraph.to_mlir(list(arguments), outputs, after="merge")
        return f"{self}\n{self.find_difference()}\n{listing}\n{list(arguments.values())}"


def run(arguments, outputs, mode):
    function = pytensor.function(list(arguments), outputs, mode=mode, on_unused_input="ignore")
    return function(*arguments.values())


def uses_float32(outputs):
    variables = list(ancestors(outputs))
    inner = (
        v.owner.op.inner_outputs
        for v in variables
        if v.owner and hasattr(v.owner.op, "inner_outputs")
    )
    return any(getattr(v, "dtype", "") == "float32" for v in variables) or any(
        map(uses_float32, inner)
    )


def describe(actual, expected, tolerance):
    if (actual.dtype, actual.shape) != (expected.dtype, expected.shape):
        return f"{actual.dtype}{actual.shape}, not {expected.dtype}{expected.shape}"
    if actual.dtype.kind == "f":
        scale = np.abs(expected[np.isfinite(expected)]).max(initial=1)
        agrees = np.allclose(actual, expected, tolerance, tolerance * scale, equal_nan=True)
    else:
        agrees = np.array_equal(actual, expected)
    return None if agrees else f"{actual.tolist()}, not {expected.tolist()}"
