"""Runs one formula in tgraph and in mpmath, and asks PyTensor only where they differ."""

import functools
import types
import warnings
from random import Random
from typing import NamedTuple

import numpy as np
import pytensor
import pytensor.tensor as pt
from pytensor.compile.mode import Mode
from pytensor.gradient import NullTypeGradError

import tgraph

from . import exact
from .catalogue import FORMULAS, compose
from .spelling import DOMAINS, Speller

POINTS = 5
REFERENCE = Mode("py", "fast_run").excluding("fusion", "inplace")
SYMBOLIC = types.SimpleNamespace(
    **vars(pt.linalg) | vars(pt) | vars(pt.special), ifelse=pytensor.ifelse
)
ORDERS = ("value", "first derivative", "second derivative")


class Input(NamedTuple):
    variable: pt.TensorVariable
    domain: str
    shape: tuple[int, ...]


def get_weights(shape):
    """Unequal, so that the derivatives of a softmax do not add up to nothing."""
    return np.resize(np.float32([1, -0.5, 2, 0.75, 1.5]), shape)


def find_agreement(actual, expected, order, epsilon):
    """An element of a derivative is a sum, whose terms may cancel to anything below its peers."""
    with np.errstate(all="ignore"):
        expected = expected.astype(actual.dtype)
        peers = np.abs(expected[np.isfinite(expected)]).max(initial=1) if order else 0
        floor = epsilon * peers + np.finfo("float32" if epsilon > 1e-7 else float).tiny * 1e3
        return np.isclose(actual, expected, epsilon, floor)


class Case:
    def __init__(self, seed, grad=pt.grad, formulas=FORMULAS):
        self.seed, self.grad, self.inputs, self.formulas = seed, grad, {}, formulas
        self.name, self.result = compose(Speller(seed, SYMBOLIC, self.make_symbol), formulas)
        self.variables = [own.variable for own in self.inputs.values()]
        self.is_single = any(x.dtype == "float32" for x in self.variables)

    def make_symbol(self, name, domain, shape, dtype):
        static = shape if self.seed % 4 == 0 else [1 if n == 1 else None for n in shape]
        self.inputs[name] = Input(pt.tensor(name, dtype=dtype, shape=static), domain, shape)
        return self.inputs[name].variable

    @functools.cached_property
    def points(self):
        """The first is ordinary, and the others are more and more extreme."""
        random = Random(self.seed)

        def draw(own, chance):
            values = [
                random.choice(DOMAINS[own.domain][random.random() < chance])
                for _ in np.ndindex(own.shape)
            ]
            limit = np.finfo(own.variable.dtype).max / 4
            return np.clip(values, -limit, limit).astype(own.variable.dtype).reshape(own.shape)

        chances = np.linspace(0, 1, POINTS).tolist()
        return [[draw(own, chance) for own in self.inputs.values()] for chance in chances]

    def evaluate_exactly(self, point):
        values = dict(zip(self.inputs, point, strict=True))

        def make_input(name, _domain, shape, _dtype):
            return exact.make_variable(name, values[name], get_weights(shape))

        result = np.asarray(
            compose(Speller(self.seed, exact.LIBRARY, make_input), self.formulas)[1]
        )
        cost = np.sum(result * get_weights(result.shape).astype(object))
        derivatives = [exact.get_derivatives(cost, *item) for item in self.get_shapes()]
        return [[exact.to_floats(result)], *zip(*derivatives, strict=True)]

    def get_shapes(self):
        return [(name, own.shape) for name, own in self.inputs.items()]

    def differentiate(self, shape, grad):
        def slope(arrays, shapes):
            cost = sum((x * get_weights(own)).sum() for x, own in zip(arrays, shapes, strict=True))
            return grad(cost, self.variables, disconnected_inputs="ignore")

        first = slope([self.result], [shape])
        try:
            return [[self.result], first, slope(first, [own for _, own in self.get_shapes()])]
        except NullTypeGradError:  # PyTensor has no second derivative of `prod`.
            return [[self.result], first]

    def compile(self, outputs, mode):
        return pytensor.function(self.variables, outputs, mode, on_unused_input="ignore")

    def find_differences(self, mode="TGRAPH"):
        """Gives "kind: details" for each, and counts in `compared` the inputs with a value."""
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            expected = [self.evaluate_exactly(point) for point in self.points]
            self.compared = sum(not np.isnan(own[0][0]).all() for own in expected)
            theirs = self.differentiate(expected[0][0][0].shape, pt.grad)
            outputs = self.differentiate(expected[0][0][0].shape, self.grad)[: len(theirs)]
            try:
                function = self.compile([y for own in outputs for y in own], mode)
                actual = [iter(function(*point)) for point in self.points]
            except Exception as error:
                return [f"raised: {error!r}"]
            differences = []
            for order, own in enumerate(outputs):
                peer = functools.cache(functools.partial(self.compile, theirs[order], REFERENCE))
                for point, results, wanted in zip(self.points, actual, expected, strict=True):
                    ours = [next(results) for _ in own]
                    differences += self.judge(order, point, ours, wanted[order], peer)
            return differences

    def judge(self, order, point, ours, wanted, peer):
        # The gap between the two keeps a rounding error from deciding.
        strict, loose = (2e-5, 1e-3) if self.is_single else (1e-12, 1e-10)
        for position, (got, want) in enumerate(zip(ours, wanted, strict=True)):
            is_wrong = ~find_agreement(got, want, order, loose) & ~np.isnan(want)
            if is_wrong.any():
                try:
                    theirs = peer()(*point)[position]
                except (NotImplementedError, AssertionError, ValueError):
                    # Over 32 operands, or a bad rewrite.
                    return []
                is_wrong = is_wrong & find_agreement(theirs, want, order, strict)
                if is_wrong.any():
                    at = dict(zip(self.inputs, (x.tolist() for x in point), strict=True))
                    kind = "finite" if np.isfinite(got[is_wrong]).any() else "not finite"
                    name = f"{ORDERS[order]}, {kind}: #{position}"
                    return [f"{name} is {got.tolist()}, not {want.tolist()}, at {at}"]
        return []

    def report(self, differences):
        listing = tgraph.to_mlir(self.variables, self.result, after="canonicalize")
        return "\n".join([f"seed {self.seed}, {self.name}", *differences, listing])
