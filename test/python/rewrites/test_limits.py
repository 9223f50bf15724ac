"""A limit in a pass is reported, and costs no value."""

import functools

import numpy as np
import pytensor
import pytensor.tensor as pt
import pytest
from numpy.testing import assert_allclose
from pytensor.compile.mode import Mode
from pytensor.conditional.op import ifelse

import tgraph

pytestmark = pytest.mark.filterwarnings("error")
scan = functools.partial(pytensor.scan, return_updates=False)


def repeat(step, times, start):
    return functools.reduce(step, np.arange(float(times)), start)


def views_in_branches(v):
    view = repeat(lambda y, _: y[::-1][::2], 4, pt.exp(v)[: v.shape[0] - 1])
    return [ifelse(v[k] > 0.1, view * (k + 2), v) for k in (0, -1)]


def many_states(v):
    def step(*states):
        return [pt.sin(states[k - 1]) + states[k] / (k + 2) for k in range(70)]

    return [trace[-1] for trace in scan(step, None, [v[0] + k for k in range(70)], n_steps=v.size)]


def rows_of_unknown_shape(v):
    def step(x, y, v):
        y = pt.exp(x) * y - pt.sin(x) * y * y
        return y, v * y

    return scan(step, v, [v[0], None], v)[1]


def late_scatter(v):
    terms, table = pt.sin(v), repeat(lambda y, _: pt.sort(y)[::-1], 40, v)
    return [terms, table[v.argsort()].inc(terms)]


def deep_sharing(v):
    shared = pt.exp(v[1])
    deep = repeat(lambda y, k: ifelse(v[int(k)] < 2, y + 1, v[0]), 40, shared)
    return [deep, ifelse(v[-1] < 0, shared, v[0])]


def states_that_merge_in_turn(v):
    def step(*states):
        # Each pair is equal only once the pair before it has cancelled.
        first, second = states[:10], states[10:]
        gaps = [0, *(a - b for a, b in zip(first, second, strict=True))]
        return [
            *(pt.sin(a) + gap for a, gap in zip(first, gaps, strict=False)),
            *map(pt.sin, second),
        ]

    return [trace[-1] for trace in scan(step, None, [v[k] for k in range(10)] * 2, n_steps=v.size)]


GRAPHS = {
    "test conditions needlessly": deep_sharing,
    "still shrinking": states_that_merge_in_turn,
    "cut into several": lambda v: repeat(lambda y, _: pt.sin(y), 300, v),
    "slices that do not merge": lambda v: repeat(lambda y, k: pt.sin(y + k)[: int(60 - k)], 40, v),
    "views in a row": views_in_branches,
    "state keeps them in memory": many_states,
    "rows have no known shape": rows_of_unknown_shape,
    "use tiles and threads": lambda v: repeat(lambda y, k: pt.exp(y - pt.exp(y).sum()), 20, v),
    "computed at every call": lambda v: pt.exp(pt.arange(9_000_000) / np.float64(9e6))[
        (v * 8e6).astype("int64")
    ],
    "scatter keeps its own loop": late_scatter,
}


@pytest.mark.parametrize("limit", GRAPHS)
def test_a_limit_is_reported_once_and_changes_no_value(limit):
    v, data = pt.dvector(), np.linspace(0, 1, 200)
    outputs = GRAPHS[limit](v)
    outputs = outputs if isinstance(outputs, list) else [outputs]
    fn = tgraph.function([v], outputs, tgraph.mode(verify=True))
    reports = [report for phase in tgraph.explain(fn).phases for report in phase.limits]
    assert sum(limit in report for report in reports) == 1, reports
    reference = pytensor.function([v], outputs, Mode("py", None))
    for actual, expected in zip(fn(data), reference(data), strict=True):
        assert_allclose(actual, expected, rtol=1e-9)


def test_an_ordinary_graph_reaches_no_limit():
    v = pt.dvector()
    fn = tgraph.function([v], pt.grad(pt.log1p(pt.exp(v)).sum(), v))
    assert "Limit" not in repr(tgraph.explain(fn))
