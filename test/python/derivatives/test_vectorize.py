"""`tgraph.vectorize`, against a Python loop over the members."""

import numpy as np
import pytensor
import pytensor.tensor as pt
import pytest
from numpy.testing import assert_allclose
from pytensor.compile.mode import Mode
from pytensor.graph.replace import vectorize_graph
from pytensor.ifelse import ifelse
from pytensor.scan import until

import tgraph

TABLE = np.arange(12.0).reshape(4, 3)


def scan(*arguments, **options):
    return pytensor.scan(*arguments, **options, return_updates=False)


GRAPHS = {
    "elements": lambda x, k: pt.exp(x) * k + x.sum(),
    "shapes": lambda x, k: pt.stack([x, x[::-1]]).reshape((-1,)) * x.shape[0],
    "a vector of scalars": lambda x, k: pt.stack([x[0], 1.0, k]),
    "own index": lambda x, k: pt.as_tensor(TABLE)[k] * x[k],
    "own indices": lambda x, k: x[pt.argsort(x)] + pt.as_tensor(TABLE)[pt.argsort(x), k],
    "writes": lambda x, k: x[k].inc(1)[[0, 0]].inc(x[1])[[2]].set(x[:1]),
    "own slice": lambda x, k: x[:k].sum() + x[x > 0].prod(),
    "softmax": lambda x, k: pt.log(pt.special.softmax(x)) + pt.logsumexp(x),
    "linear algebra": lambda x, k: pt.linalg.solve(pt.outer(x, x) + pt.eye(3), TABLE.T @ TABLE @ x),
    "shared branch": lambda x, k: ifelse(x.shape[0] > 2, x * k, pt.ones(3)),
    "own branch": lambda x, k: ifelse(k < 2, x * x[k], x),
    "loop": lambda x, k: scan(lambda r, h: pt.sin(h + r * k), [TABLE], [x]),
    "own steps": lambda x, k: scan(lambda h: h * x, None, [x], n_steps=k + 1)[-1],
    "own stop": lambda x, k: scan(lambda h: (h * 2, until(h.sum() > 9)), None, [abs(x)], n_steps=9)[
        -1
    ],
    "a gradient": lambda x, k: tgraph.grad(pt.cumprod(x * k).sum(), x),
    "a jacobian": lambda x, k: tgraph.jacobian(pt.sin(x) * x[k], x),
}


@pytest.mark.filterwarnings("error::tgraph.PythonFallbackWarning")
@pytest.mark.parametrize("name", GRAPHS)
def test_each_member_gets_its_own_result(name):
    x, k = pt.dvector(), pt.lscalar()
    y = GRAPHS[name](x, k)
    single = pytensor.function([x, k], y, Mode("py", None), on_unused_input="ignore")
    xs, ks = pt.tensor(shape=(None, 1, None)), pt.lvector()
    batched = tgraph.vectorize(y + 0 * k, {x: xs, k: ks})
    rows, numbers = np.random.default_rng(0).normal(size=(4, 1, 3)), np.array([0, 2, 1])
    expected = [[single(row[0], number) for number in numbers] for row in rows]
    assert_allclose(tgraph.function([xs, ks], batched)(rows, numbers), expected, strict=True)


@pytest.mark.parametrize("mode", ["TGRAPH", "FAST_COMPILE"])
def test_each_output_has_the_batch_that_it_depends_on(mode):
    a, b, c = pt.dscalars(3)
    replace = {a: pt.dcol(), b: pt.dvector()}
    outputs = [a * b * c, pt.exp(a), b, c * 2]
    ours, theirs = tgraph.vectorize(outputs, replace), vectorize_graph(outputs, replace)
    assert [v.type for v in ours] == [v.type for v in theirs]
    results = pytensor.function([*replace.values(), c], ours + theirs, mode)(
        [[1], [2]], [3, 4, 5], 6
    )
    for actual, expected in zip(results[:4], results[4:], strict=True):
        assert_allclose(actual, expected, strict=True)


def test_an_empty_batch_keeps_its_shape():
    x, k, xs, ks = pt.dmatrix(), pt.lscalar(), pt.dtensor3(), pt.lvector()
    batched = tgraph.vectorize((x[k] + x[0]).reshape((-1, 1)), {x: xs, k: ks})
    assert tgraph.function([xs, ks], batched)(np.ones((0, 2, 3)), []).shape == (0, 3, 1)


def test_batches_of_two_lengths_raise():
    a, b = pt.dscalars(2)
    u, v = pt.dvectors(2)
    with pytest.raises(ValueError, match=r"shape|length"):
        tgraph.function([u, v], tgraph.vectorize(a + b, {a: u, b: v}))([1, 2], [1, 2, 3])


def test_each_member_has_a_draw_of_its_own():
    mean, means = pt.dscalar(), pt.dvector()
    draw = pt.random.normal(mean, rng=pytensor.shared(np.random.default_rng(0)))
    draws = tgraph.function([means], tgraph.vectorize(draw, {mean: means}))(np.zeros(3))
    assert_allclose(draws, np.random.default_rng(0).normal(size=3))
