"""Holds tgraph's own derivatives of one formula to their limits in mpmath."""

import collections
import functools
import itertools
import math
import warnings
from random import Random
from typing import NamedTuple

import numpy as np
import pytensor
import pytensor.tensor as pt
from pytensor.gradient import NullTypeGradError
from pytensor.graph.traversal import explicit_graph_inputs

import tgraph

from . import steps
from .compare import REFERENCE, SYMBOLIC, get_weights
from .limits import ULPS, Neighbourhood
from .singular import WRITTEN, compose

# The chance that an element is special, at each point.
CHANCES = (1, 0.6, 0.4)
LENIENT = {"disconnected_inputs": "ignore"}

# What agrees with one neighbour is right if there is a derivative, so that is not asked.
RIGHT, NO_DERIVATIVE, LOUD = "agrees", "no derivative", "loud"
WRONG = "finite and wrong"
BEHIND = "not finite where PyTensor is right"
LOUD_IN_WRITTEN = "not finite in a form that people write"
FAILURES = (WRONG, BEHIND, LOUD_IN_WRITTEN, "raised")


class Input(NamedTuple):
    variable: pt.TensorVariable
    # Its ordinary values, and its special ones.
    domain: tuple[list[float], list[float]]
    shape: tuple[int, ...]
    role: str


class Finding(NamedTuple):
    kind: str
    order: int
    details: str


def flatten(arrays):
    return np.concatenate([np.ravel(x) for x in arrays])


class SingularCase:
    """A gradient, a `jvp`, and one of the ways to a second derivative, at a few special points."""

    def __init__(self, seed, compose=compose):
        self.seed, self.random, self.inputs, self.peers = seed, Random(f"points {seed}"), {}, {}
        self.name, result = compose(seed, SYMBOLIC, self.make_symbol)
        used = set(explicit_graph_inputs(result))
        self.varied, fixed = (
            {name: x for name, x in self.inputs.items() if x.role == role and x.variable in used}
            for role in ("varied", "argument")
        )
        self.arguments = self.varied | fixed
        self.count = sum(math.prod(x.shape) for x in self.varied.values())
        self.wrt = [x.variable for x in self.varied.values()]
        self.variables = [x.variable for x in self.arguments.values()]
        with np.errstate(all="ignore"):
            exact = np.asarray(compose(seed, steps.LIBRARY, self.make_steps)[1])
        weights = get_weights(exact.shape)
        self.step = np.sum(exact * weights.astype(object)) if exact.ndim else exact.item()
        self.cost = (result * weights).sum() if exact.ndim else result
        self.roundoff = max(float(np.finfo(x.variable.dtype).epsneg) for x in self.inputs.values())
        self.tally = collections.Counter()

    def draw(self, domain, shape, chance):
        pools = (domain[self.random.random() < chance] for _ in np.ndindex(shape))
        return np.reshape([float(self.random.choice(pool)) for pool in pools], shape)

    def make_symbol(self, name, domain, shape, dtype, role):
        if role == "constant":
            variable = pt.constant(self.draw(domain, shape, 0.6), dtype=dtype)
        else:
            static = shape if self.seed % 4 else [1 if n == 1 else None for n in shape]
            variable = pt.tensor(name, dtype=dtype, shape=static)
        self.inputs[name] = Input(variable, domain, shape, role)
        return variable

    def make_steps(self, name, _domain, shape, _dtype, role):
        if role == "constant":
            return np.frompyfunc(steps.to_step, 1, 1)(self.inputs[name].variable.data)
        before = itertools.takewhile(lambda item: item[0] != name, self.arguments.items())
        first = sum(math.prod(x.shape) for _, x in before)
        positions = first + np.arange(math.prod(shape)).reshape(shape)
        return np.frompyfunc(lambda k: steps.Step("input", leaf=int(k)), 1, 1)(positions)

    def draw_point(self, chance):
        return [
            self.draw(x.domain, x.shape, chance).astype(x.variable.dtype)
            for x in self.arguments.values()
        ]

    @functools.cached_property
    def units(self):
        """For each element that varies, the tangents that move it alone."""
        ends = np.cumsum([math.prod(x.shape) for x in self.varied.values()])[:-1]
        return [
            [
                part.reshape(x.shape).astype(x.variable.dtype)
                for part, x in zip(np.split(row, ends), self.varied.values(), strict=True)
            ]
            for row in np.eye(self.count)
        ]

    def compile(self, mode):
        """Gives the function from a point to the value, and the derivatives by route and key."""
        u, v = ([x.type() for x in self.wrt] for _ in "uv")
        gradient = tgraph.grad(self.cost, self.wrt, **LENIENT)
        rate = tgraph.jvp(self.cost, self.wrt, u, **LENIENT)
        routes = {
            "hessian": lambda: [tgraph.hessian(self.cost, self.wrt, flat=True, **LENIENT)],
            "hvp": lambda: tgraph.hvp(self.cost, self.wrt, u, **LENIENT),
            "vjp of grad": lambda: tgraph.vjp(gradient, self.wrt, u, **LENIENT),
            "grad of jvp": lambda: tgraph.grad(rate, self.wrt, **LENIENT),
            "jvp of jvp": lambda: [tgraph.jvp(rate, self.wrt, v, **LENIENT)],
        }
        route = self.random.choice(["hessian", *routes])
        function = tgraph.function(
            [*self.variables, *u, *v],
            [self.cost, rate, *gradient, *routes[route]()],
            mode=mode,
            on_unused_input="ignore",
        )

        def run(point):
            found = {}
            for i, j in itertools.product(range(self.count), repeat=2):
                if j == 0 or route == "jvp of jvp":
                    value, along, *rest = function(*point, *self.units[i], *self.units[j])
                    rest = flatten(rest)
                found["grad", (i,)], found["jvp", (i,)] = rest[i], along
                position = {"hessian": i * self.count + j, "jvp of jvp": 0}.get(route, j)
                found[route, (i, j)] = rest[self.count + position]
            return float(value), found

        return run

    def compile_peer(self, row):
        """PyTensor's gradient of the cost, or of one element of that gradient."""
        try:
            gradient = pt.grad(self.cost, self.wrt, **LENIENT)
            for position in row:
                places = [
                    (slope, index)
                    for slope, x in zip(gradient, self.varied.values(), strict=True)
                    for index in np.ndindex(x.shape)
                ]
                slope, index = places[position]
                gradient = pt.grad(slope[index] if index else slope, self.wrt, **LENIENT)
        except (NullTypeGradError, NotImplementedError):
            return lambda *_: [np.full(self.count, np.nan)]
        return pytensor.function(self.variables, gradient, REFERENCE, on_unused_input="ignore")

    def ask_peer(self, indices, point):
        row = indices[:-1]
        if row not in self.peers:
            self.peers[row] = self.compile_peer(row)
        return flatten(self.peers[row](*point))[indices[-1]]

    def judge(self, got, around, indices, point):
        key = tuple(sorted(indices))
        want = around.nearby.get(key)
        # The absolute part is what is left of a limit of 0 at the neighbour.
        if math.isfinite(got) and math.isclose(
            got, want, rel_tol=ULPS * self.roundoff, abs_tol=1e-18
        ):
            return RIGHT
        if not around.has_limit(key):
            return NO_DERIVATIVE
        if math.isfinite(got):
            return RIGHT if around.is_within_rounding(got, key) else WRONG
        if self.name in WRITTEN:
            return LOUD_IN_WRITTEN
        theirs = self.ask_peer(indices, point) if self.asks_peer else math.nan
        return BEHIND if math.isclose(theirs, want, rel_tol=1e-6, abs_tol=1e-12) else LOUD

    def check_point(self, run, point):
        value, found = run(point)
        at, inside = flatten(point).tolist(), flatten(self.draw_point(0)).tolist()
        if not math.isfinite(value) or not np.isfinite(at[: self.count]).all():
            return
        around = Neighbourhood(self.step, at, self.count, inside, self.roundoff)
        if not around.nearby or not math.isclose(
            value, around.nearby.get(()), rel_tol=1e-5, abs_tol=1e-6
        ):
            return
        for (route, indices), got in found.items():
            kind = self.judge(float(got), around, indices, point)
            self.tally[kind] += 1
            if kind not in (RIGHT, NO_DERIVATIVE):
                want = round(around.nearby.get(tuple(sorted(indices))), 18)
                details = f"{route}{list(indices)} is {got}, not {want}, at {at}"
                yield Finding(kind, len(indices), details)

    def check(self, mode="TGRAPH", asks_peer=True):
        """The first finding of each kind and order. `tally` counts every element."""
        self.asks_peer, findings = asks_peer, {}
        if not self.wrt:
            return []
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            try:
                run = self.compile(mode)
            except Exception as error:
                return [Finding("raised", 0, repr(error))]
            points = {flatten(own).tobytes(): own for own in map(self.draw_point, CHANCES)}
            for point in points.values():
                try:
                    for finding in self.check_point(run, point):
                        findings.setdefault(finding[:2], finding)
                except steps.OutOfReachError:
                    self.tally["points out of mpmath's reach"] += 1
        return list(findings.values())

    def describe(self, finding):
        return f"seed {self.seed}, {self.name}, {finding.kind}: {finding.details}, in {self.step}"
