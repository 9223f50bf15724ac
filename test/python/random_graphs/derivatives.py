"""The derivatives of a random graph: tgraph's against each other, and against `pt.grad`."""

import numpy as np
import pytensor
import pytensor.tensor as pt

import tgraph

from .steps import REFERENCE

QUIET = {"disconnected_inputs": "ignore"}


def ravel(arrays):
    return np.concatenate([np.ravel(array) for array in arrays]).astype(float)


class Problem:
    """Raises if the graph has nothing to differentiate, or PyTensor cannot."""

    def __init__(self, arguments, outputs, values, seed):
        rng = np.random.default_rng(seed)
        self.inputs = list(arguments)
        self.floats = [x for x in arguments if x.dtype.startswith("float")]
        self.directions = [rng.normal(size=arguments[x].shape).astype(x.dtype) for x in self.floats]
        terms = [
            (y * rng.normal(size=value.shape)).sum()
            for y, value in zip(outputs, values, strict=True)
            if y.dtype.startswith("float")
        ]
        if not terms or not self.floats:
            raise ValueError("no floats")
        self.cost = pt.add(*terms)
        self.point = list(arguments.values())
        # The inputs are multiples of a quarter, so ties are common, and there the two differ.
        self.point = self.move(1e-2)
        self.theirs = self.compile(
            [self.cost, *pt.grad(self.cost, self.floats, **QUIET)], REFERENCE
        )
        value, *self.expected = self.theirs(*self.point)
        if not np.isfinite(ravel([value, *self.expected])).all():
            raise ValueError("PyTensor's gradient is not finite")

    def move(self, distance):
        steps = dict(zip(self.floats, self.directions, strict=True))
        return [
            np.asarray(value + distance * steps[x], x.dtype) if x in steps else value
            for x, value in zip(self.inputs, self.point, strict=True)
        ]

    def compile(self, outputs, mode):
        return pytensor.function(self.inputs, outputs, mode, on_unused_input="ignore")

    def find_difference(self, mode, tolerance):
        gradients = tgraph.grad(self.cost, self.floats, **QUIET)
        slope = sum((g * d).sum() for g, d in zip(gradients, self.directions, strict=True))
        groups = [
            gradients,
            [tgraph.jvp(self.cost, self.floats, self.directions, **QUIET)],
            tgraph.hvp(self.cost, self.floats, self.directions, **QUIET),
            tgraph.grad(slope, self.floats, **QUIET),
            [tgraph.hessian(self.cost, self.floats, flat=True, **QUIET)]
            if ravel(self.directions).size < 300
            else [],
        ]
        function = self.compile([y for group in groups for y in group], mode)
        direction = ravel(self.directions)
        results = iter(function(*self.point))
        gradient, tangent, product, twice, hessian = ([next(results) for _ in g] for g in groups)
        # PyTensor's own is wrong for a write that sets one place twice.
        estimate = (self.theirs(*self.move(1e-3))[0] - self.theirs(*self.move(-1e-3))[0]) / 2e-3
        ours, theirs = (abs(ravel(g) @ direction - estimate) for g in (gradient, self.expected))
        pairs = {
            "gradient": (ravel(gradient), ravel(gradient if ours < theirs / 30 else self.expected)),
            "jvp": (tangent[0], ravel(gradient) @ direction),
            "hvp": (ravel(product), ravel(twice)),
        }
        if hessian:
            pairs["hessian"] = hessian[0] @ direction, ravel(twice)
        for name, (actual, wanted) in pairs.items():
            scale = np.abs(wanted[np.isfinite(wanted)]).max(initial=1)
            agrees = np.isclose(actual, wanted, tolerance, tolerance * scale)
            if not np.all(agrees | ~np.isfinite(wanted)):
                return f"{name}: {actual.tolist()}, not {wanted.tolist()}"
        return None
