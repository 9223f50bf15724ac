"""The derivatives of a formula at a point, as limits of those at points a tiny distance away."""

import itertools
import math
from random import Random
from typing import NamedTuple

from .steps import NAN, expand, mp

DISTANCE = mp.ldexp(1, -256)
# A term above this grows without bound towards the point, and one below its inverse vanishes.
UNBOUNDED = mp.ldexp(1, 120)
# How many units of roundoff each step, and each term of the chain rule, may be off by.
ULPS = 64
# The magnitudes of the terms of a slope and a curvature that are polynomials in the rounded result.
SLOPE_TERMS = {
    "tanh": lambda y: (1 + y * y, 2 * y * (1 + y * y)),
    "sigmoid": lambda y: (y * abs(1 - y), y * abs(1 - y)),
}


class Jet(NamedTuple):
    """A value, and its nonzero derivatives by the sorted positions of one input or two."""

    value: mp.mpf
    slopes: dict

    def get(self, key):
        return float(self.slopes.get(key, 0) if key else self.value)


def apply_chain_rule(slopes, curvatures, operands):
    result = {}

    def add(key, term):
        result[key] = result[key] + term if key in result else term

    for slope, operand in zip(slopes, operands, strict=True):
        if slope:
            for key, own in operand.items():
                add(key, slope * own)
    firsts = [[(key[0], x) for key, x in own.items() if len(key) == 1] for own in operands]
    for (a, b), curvature in curvatures.items():
        if curvature:
            for (i, x), (j, y) in itertools.product(firsts[a], firsts[b]):
                if a != b or i <= j:
                    add((min(i, j), max(i, j)), curvature * x * y * (2 if a != b and i == j else 1))
    return {key: own for key, own in result.items() if own}


class Evaluation:
    """Of steps at a point, with derivatives in the inputs that vary. NaN is outside the domain."""

    def __init__(self, point, varying):
        self.point, self.varying, self.jets = point, varying, {}

    def __call__(self, step):
        if step not in self.jets:
            self.jets[step] = self.evaluate(step)
        return self.jets[step]

    def is_masked(self, step):
        """A product with the constant 0 of a `switch` is 0, even where a factor has no value."""
        if step.leaf != "mask" or mp.isnan(condition := self(step.operands[0]).value):
            return False
        arm = step.operands[1 if condition else 2]
        return arm.name == "number" and not arm.leaf

    def evaluate(self, step):
        if step.name == "number":
            return Jet(step.leaf, {})
        if step.name == "input":
            slopes = {(step.leaf,): mp.one} if step.leaf in self.varying else {}
            return Jet(self.point[step.leaf], slopes)
        if step.name == "switch":
            condition = self(step.operands[0])
            is_outside = mp.isnan(condition.value)
            return condition if is_outside else self(step.operands[1 if condition.value else 2])
        if step.name == "mul" and any(map(self.is_masked, step.operands)):
            return Jet(mp.zero, {})
        operands = []
        for operand in map(self, step.operands):
            if mp.isnan(operand.value):
                return Jet(NAN, {})
            operands.append(operand)
        values, varies = [x.value for x in operands], [bool(x.slopes) for x in operands]
        return self.combine(step.name, *expand(step.name, values, varies), operands)

    def combine(self, _name, value, slopes, curvatures, operands):
        # Away from the point, only what is fixed can be infinite, and it makes a step flat.
        if not mp.isfinite(value) or any(mp.isinf(x.value) for x in operands):
            return Jet(value, {})
        return Jet(value, apply_chain_rule(slopes, curvatures, [x.slopes for x in operands]))


class RoundedEvaluation(Evaluation):
    """Moves each step that is not exact at the point by up to a unit of roundoff, equal numbers
    alike, and adds up the magnitudes of the terms of the value and of each derivative.

    Terms that grow without bound do not count. No finite result can have come from them.
    """

    def __init__(self, point, varying, roundoff, seed):
        super().__init__(point, varying)
        self.roundoff, self.seed, self.magnitudes = roundoff, seed, {}

    def get_magnitudes(self, jet):
        return self.magnitudes.get(id(jet), jet.slopes)

    @staticmethod
    def is_exact(value):
        """Whether a step is 0, infinite or a simple number, on which a special point may rest."""
        if not 1 / UNBOUNDED < abs(value) < UNBOUNDED:
            return True
        sixty_fourths = 64 * value
        return abs(value) <= 16 and abs(sixty_fourths - mp.nint(sixty_fourths)) < 1e-22 * abs(value)

    def combine(self, name, value, slopes, curvatures, operands):
        jet = super().combine(name, value, slopes, curvatures, operands)
        is_exact = self.is_exact(value)
        if not is_exact:
            error = Random(hash((self.seed, abs(float(value))))).choice([-1, -0.6, 0.6, 1])
            factor = 1 + mp.mpf(error * self.roundoff)
            jet = Jet(value * factor, {key: own * factor for key, own in jet.slopes.items()})
        if name in SLOPE_TERMS and curvatures:
            slope, curvatures[0, 0] = SLOPE_TERMS[name](abs(value))
            slopes = [slope]
        magnitudes = apply_chain_rule(
            [abs(own) for own in slopes],
            {key: abs(own) for key, own in curvatures.items()},
            [self.get_magnitudes(own) for own in operands],
        )
        if name == "factorised":
            # Pivoting mixes the elements, so each derivative has the error of the largest, or at a
            # singular matrix that of an ordinary element. A determinant passes through its log.
            largest = max([1, abs(value), *magnitudes.values()])
            largest *= 1 + abs(mp.mag(value or 1)) / ULPS
            pairs = itertools.combinations_with_replacement(sorted(self.varying), 2)
            magnitudes = dict.fromkeys([*((k,) for k in self.varying), *pairs], largest)
        magnitudes[()] = magnitudes.get((), 0) + (0 if is_exact else abs(value))
        self.magnitudes[id(jet)] = {
            key: own if own < UNBOUNDED else abs(jet.slopes.get(key, 0))
            for key, own in magnitudes.items()
        }
        return jet


def agree(a, b):
    return abs(a - b) <= 1e-15 * max(1, abs(a)) and abs(a) < 1e18


class Neighbourhood:
    """The points around `point` that are inside the domain of the step `cost`.

    The first `count` inputs vary. `inside` is a point towards which the domain is likely to lie.
    A derivative is named by its inputs: () is the value, (0,) a slope and (0, 1) a curvature.
    """

    def __init__(self, cost, point, count, inside, roundoff):
        self.cost, self.point, self.count = cost, [mp.mpf(x) for x in point], count
        self.inwards = [1 if b >= a else -1 for a, b in zip(point, inside, strict=True)][:count]
        self.probes, self.pending = [], self.probe_all()
        moved, varying, jet = next(self.iterate(), (None, (), None))
        # The jet at one neighbour, which has every limit that exists. None without a domain.
        self.nearby = jet if len(varying) == count else None
        self.rounded = [RoundedEvaluation(moved, varying, roundoff, seed) for seed in range(4)]

    def list_moves(self):
        random, axes = Random(0), range(self.count)

        def scatter(signs, scales):
            return [
                sign * scale * DISTANCE * 2 ** random.uniform(-2, 2)
                for sign, scale in zip(signs, scales, strict=True)
            ]

        yield scatter(self.inwards, [1] * self.count)
        yield scatter([-sign for sign in self.inwards], [1] * self.count)
        yield scatter(self.inwards, [DISTANCE] * self.count)
        # One input leads, to reach regions that narrow towards the point.
        for axis, sign in itertools.product(axes, (-1, 1)):
            signs = [own * (sign if k == axis else 1) for k, own in enumerate(self.inwards)]
            yield scatter(signs, [2**-9 if k == axis else DISTANCE**1.25 for k in axes])
        for _ in range(min(2**self.count, 8) if self.count > 1 else 0):
            yield scatter([random.choice([-1, 1]) for _ in axes], [1] * self.count)
        # In a corner that `inwards` missed, too few of those are inside to show a kink.
        if 0 < len(self.probes) < 2 * self.count:
            signs = [mp.sign(b - a) for a, b in zip(self.point, self.probes[0][0], strict=True)]
            for axis in axes:
                yield scatter(signs[: self.count], [2**9 if k == axis else 1 for k in axes])
        # An arm for one value of an input is met only by moving the others alone.
        for axis, sign in itertools.product(axes if self.count > 1 else [], (-1, 1)):
            yield [sign * DISTANCE * (k == axis) for k in axes]

    def probe_all(self):
        for moves in self.list_moves():
            pairs = itertools.zip_longest(self.point, moves, fillvalue=0)
            point = [x + move * min(abs(x) or 1, 1) for x, move in pairs]
            varying = {k for k, move in enumerate(moves) if move}
            jet = Evaluation(point, varying)(self.cost)
            if not mp.isnan(jet.value):
                self.probes.append((point, varying, jet))
                yield

    def iterate(self):
        for position in itertools.count():
            if position == len(self.probes) and next(self.pending, True):
                return
            yield self.probes[position]

    def has_limit(self, key):
        """Whether this derivative and those below it are the same from every side."""
        limits, seen = {own: self.nearby.get(own) for own in ((), key[:1], key[1:], key)}, 0
        for _, varying, jet in self.iterate():
            seen += len(varying) == self.count
            if not all(agree(x, jet.get(own)) for own, x in limits.items() if varying >= set(own)):
                return False
        return seen > 1

    def is_within_rounding(self, got, key):
        """Allows what rounding the steps changes, what adding up the terms may lose, and what would
        change the value by less than its own rounding over a step of 1,
        or of the input's size."""
        want = self.nearby.get(key)
        doubt = max(
            abs(jet.get(key) - want) for _, varying, jet in self.probes if varying >= {*key}
        )
        scale = math.prod(max(1, abs(self.point[k])) for k in key)
        for evaluation in self.rounded:
            jet = evaluation(self.cost)
            magnitudes = evaluation.get_magnitudes(jet)
            terms = float(magnitudes.get(key, 0) + magnitudes.get((), 0) / scale)
            change = math.inf if mp.isnan(jet.value) else abs(jet.get(key) - want)
            if abs(got - want) <= doubt + ULPS * (change + evaluation.roundoff * terms):
                return True
        return False
