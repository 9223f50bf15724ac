"""Work that ifelse ops share runs once, and only if a branch that is taken needs it."""

import itertools
import random

import numpy as np
import pytensor
import pytensor.tensor as pt
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pytensor.conditional.op import IfElse, ifelse
from pytensor.graph.basic import Apply
from pytensor.graph.op import Op
from pytensor.link.c.type import generic
from scipy.special import expit

import tgraph

pytestmark = pytest.mark.filterwarnings(
    "ignore::tgraph.PythonFallbackWarning", "ignore:RandomVariable Ops"
)
ZERO = np.float64(0)
PIPELINES = {
    "all": tgraph.mode(verify=True),
    "few": tgraph.mode(verify=True, exclude=["scan", "precompute", "reroll", "fusion"]),
}


class Counted(Op):
    """Counts its calls."""

    def __init__(self, function=np.sin, result=None):
        self.function, self.result, self.calls = function, result, 0

    def make_node(self, *inputs):
        return Apply(self, list(inputs), [(self.result or inputs[0].type)()])

    def perform(self, node, inputs, outputs):
        self.calls += 1
        result = self.function(*inputs)
        outputs[0][0] = result if self.result is generic else np.asarray(result)


def build(inputs, outputs, mode=PIPELINES["all"]):
    return pytensor.function(inputs, outputs, mode=mode, on_unused_input="ignore")


@pytest.mark.parametrize("shape", [None, 5, 5000])
def test_shared_work_runs_once_if_any_branch_needs_it(shape):
    op, flags, x = Counted(), pt.vector(dtype="bool"), pt.vector(shape=(shape,))
    shared = op(x)
    fn = build([flags, x], [ifelse(flags[k], shared[k], ZERO) for k in range(5)])
    data = np.arange(1.0, 1 + (shape or 5))
    for taken in itertools.product([False, True], repeat=5):
        op.calls = 0
        assert_array_equal(fn(taken, data), np.where(taken, np.sin(data[:5]), 0))
        assert op.calls == any(taken)


def test_long_work_shared_by_many_branches_does_not_raise():
    x, i = pt.dvector(), pt.lscalar()
    shared, expected = x[i], 1.0
    for _ in range(120):
        shared, expected = pt.sin(shared), np.sin(expected)
    outputs = [ifelse(i < x.shape[0], shared * (k + 0.5), ZERO - 1) for k in range(100)]
    fn = build([x, i], outputs)
    assert_array_equal(fn(np.ones(3), 5), np.full(100, -1))
    assert_allclose(fn(np.ones(3), 2), expected * (np.arange(100) + 0.5))
    with pytest.raises(IndexError):
        fn(np.ones(3), -5)


def test_shared_work_is_stabilised_with_its_users():
    c, x = pt.scalar(dtype="bool"), pt.dscalar()
    y = ifelse(c, pt.log(1 + pt.exp(x)), x)
    fn = build([c, x], [y, pt.grad(y * y, x)])
    assert_allclose(fn(True, 800.0), [800, 1600 * expit(800)])


def test_shared_work_in_a_loop():
    op, xs = Counted(), pt.dvector()

    def step(x, total):
        shared = op(x)
        return total + ifelse(x > 1, shared, ZERO) + ifelse(x > 2, shared, ZERO)

    total = pytensor.scan(step, xs, ZERO, return_updates=False)[-1]
    assert_allclose(build([xs], total)([1, 2, 3]), np.sin(2) + 2 * np.sin(3))
    assert op.calls == 2


def test_shared_objects_and_generators():
    box, unbox = Counted(lambda x: [x], generic), Counted(lambda b, k: b[0] + k, pt.dscalar)
    a, b, x = pt.scalar(dtype="bool"), pt.scalar(dtype="bool"), pt.dscalar()
    rng = pytensor.shared(np.random.default_rng(1))
    later = pt.random.exponential(x, rng=rng).owner.outputs[0]
    boxed = box(x)
    outputs = [
        ifelse(c, unbox(boxed, pt.random.uniform(0, k, rng=later)), ZERO)
        for k, c in [(1, a), (2, b)]
    ]
    fn = build([a, b, x], outputs)
    assert fn(False, False, -1.0) == [0, 0]
    assert box.calls == 0
    reference = np.random.default_rng(1)
    reference.exponential(3)
    assert_allclose(fn(True, True, 3.0), 3 + reference.uniform() * np.array([1, 2]))
    assert box.calls == 1


def test_a_shared_broadcast_is_not_filled_in():
    flags, x = pt.vector(dtype="bool"), pt.dvector()
    wide = pt.broadcast_to(x, (2**45, x.shape[0]))
    i = pt.lscalar()
    fn = build([flags, x, i], [ifelse(flags[k], wide[i + k].sum(), ZERO) for k in range(2)])
    assert fn([True, False], [1, 2], 7) == [3, 0]


def test_branches_nest_to_any_depth():
    op, n, x = Counted(), pt.lscalar(), pt.dscalar()
    y = op(x)
    for k in range(600):
        y = ifelse(pt.eq(n, k), x * k, y + 1)
    fn = build([n, x], y)
    assert fn(10, 0.5) == 5 + 589
    assert op.calls == 0
    assert_allclose(fn(-1, 0.5), np.sin(0.5) + 600)
    assert "more than 64 deep" in repr(tgraph.explain(fn))


def chain_of_conditions(x, n):
    """Each condition needs the branch before it, and every branch shares long work."""
    shared = y = x
    for _ in range(n):
        shared = pt.sin(shared)
    for k in range(n):
        y = ifelse(y > k, y + shared, y * 2)
    return y


def chain_of_sharing(x, n):
    """Copying into each branch would double the graph at every link."""
    y = x
    for k in range(n):
        y = pt.sin(ifelse(x > k, y, ZERO) + ifelse(x < -k, y, ZERO))
    return y


@pytest.mark.parametrize("graph", [chain_of_conditions, chain_of_sharing])
def test_the_ir_grows_linearly(graph):
    x = pt.dscalar()
    small, large = (tgraph.to_mlir([x], graph(x, n), after="in-place") for n in (20, 160))
    assert large.count("tgraph.sin") == 160
    assert large.count("\n") < 9 * small.count("\n")


def evaluate_lazily(variable, values, counts):
    if variable not in values:
        node = variable.owner
        read = lambda v: evaluate_lazily(v, values, counts)  # noqa: E731
        if node is None:
            values[variable] = variable.data
        elif isinstance(node.op, IfElse):
            values[variable] = read(node.inputs[1 if read(node.inputs[0]) else 2])
        elif isinstance(node.op, Counted):
            values[variable] = node.op.function(*map(read, node.inputs))
            counts.add(node.op)
        else:
            values[variable] = read(node.inputs[0]) > read(node.inputs[1])
    return values[variable]


@pytest.mark.parametrize("pipeline", PIPELINES)
@pytest.mark.parametrize("seed", range(30))
def test_random_graphs_run_exactly_what_is_needed(seed, pipeline):
    choose = random.Random(seed)
    inputs = [pt.vector(shape=(choose.choice([None, 3]),))]
    pool, conditions, ops = list(inputs), [], []

    def count(function, *operands, result=None):
        ops.append(Counted(function, result))
        return ops[-1](*operands)

    for _ in range(choose.choice([10, 25, 60])):
        a, b, c = (choose.choice(pool[-choose.choice([3, 20]) :]) for _ in range(3))
        if choose.random() < 0.5 or a is b:
            shift = choose.random()
            pool.append(count(lambda a, b, shift=shift: np.sin(3 * a + b + shift), a, b))
            continue
        if not conditions or choose.random() < 0.7:
            conditions.append(count(np.sum, c, result=pt.dscalar) > ZERO)
        pool.append(ifelse(choose.choice(conditions[-3:]), a, b))
    outputs = [pool[-1], choose.choice(pool)]

    fn = build(inputs, outputs, PIPELINES[pipeline])
    for data in np.random.default_rng(seed).normal(size=(20, 3)):
        values, needed = {inputs[0]: data}, set()
        expected = [evaluate_lazily(output, values, needed) for output in outputs]
        for op in ops:
            op.calls = 0
        assert_array_equal(fn(data), expected)
        assert [op.calls for op in ops] == [op in needed for op in ops]
