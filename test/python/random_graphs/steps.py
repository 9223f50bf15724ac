"""Each step takes a pool and gives one more item, or several."""

import contextlib
import operator
from random import Random

import numpy as np
import pytensor
import pytensor.tensor as pt
from pytensor.compile.mode import Mode
from pytensor.conditional import ifelse
from pytensor.link.vm import VMLinker
from pytensor.scan import until

from .pool import Item, Unsuitable

# The gradient of a Scan runs only under this linker.
REFERENCE = Mode(VMLinker(use_cloop=False, c_thunks=False), None)


def is_exact(item):
    return item.exact


def is_number(item):
    return item.variable.dtype != "bool"


def has_axes(item):
    return bool(item.shape)


def bounded(item):
    """Within (-2, 2), where every formula below is well conditioned."""
    x = item.variable if item.is_float else item.variable.astype("float64")
    return 2 * x / (1 + abs(x))


def combine(pool, function, test, exact=None, dtype=None):
    first = pool.pick(test)
    operands = [first, pool.fitting(first.shape, test, dtype)]
    pool.random.shuffle(operands)
    exact = all(map(is_exact, operands)) if exact is None else exact
    return Item(function(*operands), first.shape, exact)


def arithmetic(pool):
    function = pool.random.choice(
        [operator.add, operator.sub, operator.mul, lambda a, b: (a + b) - a, lambda a, b: a * b + a]
    )
    return combine(pool, lambda a, b: function(a.variable, b.variable), is_number)


def with_literal(pool):
    item, number = pool.pick(is_number), np.int8(pool.random.choice([0, 1, 1, 2, 3]))
    function = pool.random.choice(
        [
            operator.add,
            operator.sub,
            operator.mul,
            lambda x, c: c - x,
            lambda x, c: x**c,
            lambda x, c: -x,
        ]
    )
    return Item(function(item.variable, number), item.shape, item.exact)


def discontinuous(pool):
    function = pool.random.choice(
        [pt.lt, pt.le, pt.gt, pt.ge, pt.eq, pt.neq, pt.maximum, pt.minimum]
    )
    return combine(pool, lambda a, b: function(a.variable, b.variable), is_exact)


def integer_division(pool):
    function = pool.random.choice([operator.floordiv, operator.mod])

    def divide(a, b):
        return function(a.variable, pt.switch(pt.eq(b.variable, 0), np.int8(3), b.variable))

    return combine(pool, divide, lambda item: item.exact and is_number(item))


def bitwise(pool):
    function = pool.random.choice([operator.and_, operator.or_, operator.xor, lambda a, b: ~a & b])
    return combine(
        pool,
        lambda a, b: function(a.variable, b.variable),
        lambda item: not item.is_float and item.variable.dtype != "uint64",
    )


def rounding(pool):
    item = pool.pick(lambda item: item.exact and item.is_float)
    function = pool.random.choice([pt.floor, pt.ceil, pt.trunc, pt.round, pt.sign, abs])
    return Item(function(item.variable), item.shape, True)


def cast(pool):
    item = pool.pick()
    dtypes = ["float64", "float32"] + (
        ["bool", "int8", "int32", "int64", "uint8"] if item.exact else []
    )
    source = pt.clip(item.variable, 0, 100) if item.exact and item.is_float else item.variable
    return Item(source.astype(pool.random.choice(dtypes)), item.shape, item.exact)


def switch(pool):
    item = pool.pick()
    test, other = pool.fitting(item.shape, is_exact), pool.fitting(item.shape)
    arms = [item.variable, other.variable if pool.chance(0.5) else np.int8(0)]
    pool.random.shuffle(arms)
    return Item(pt.switch(test.variable > 0, *arms), item.shape, item.exact and other.exact)


FUNCTIONS = [
    pt.exp,
    pt.tanh,
    pt.sin,
    pt.cos,
    pt.arctan,
    pt.sigmoid,
    pt.softplus,
    pt.erf,
    pt.expm1,
    lambda x: pt.log(x + 3),
    lambda x: pt.sqrt(x + 3),
    lambda x: (x + 3) ** -1.5,
    lambda x: x**5,
    lambda x: 1 / (1 + pt.exp(x)),
    lambda x: pt.exp(x) / (1 + pt.exp(x)),
    lambda x: pt.exp(x) - 1,
    lambda x: pt.log(1 + pt.exp(-x)),
    lambda x: pt.log(1 - pt.sigmoid(x)),
    lambda x: 1 - pt.erf(x),
    lambda x: pt.log(pt.erfc(x) / 2),
    lambda x: pt.log(1 - pt.exp(x - 3)),
    lambda x: pt.log(x * x + 1),
    lambda x: pt.exp(pt.log(x + 3)),
    lambda x: pt.sigmoid(x) / (1 - pt.sigmoid(x)),
    lambda x: pt.log(pt.sigmoid(x)) + pt.log1p(-pt.sigmoid(x)),
    lambda x: pt.gammaln(x + 3),
    lambda x: pt.sigmoid(x) - (1 - pt.sigmoid(x)),
]
PAIR_FUNCTIONS = [
    lambda x, y: x / (y + 3),
    lambda x, y: x * (y + 3) / (y + 3),
    lambda x, y: pt.exp(x) * pt.exp(y),
    lambda x, y: pt.log(pt.exp(x) + pt.exp(y)),
    lambda x, y: pt.log(pt.exp(x + 5) - pt.exp(y)),
    lambda x, y: pt.exp(x) / (pt.exp(x) + pt.exp(y) + pt.exp(-x)),
    lambda x, y: pt.log(pt.exp(x) / (y + 3)),
    lambda x, y: (x / (y + 3) + x) * (y + 3),
    lambda x, y: (x + 3) ** y,
]


def smooth(pool):
    if pool.chance(0.3):
        function = pool.random.choice(PAIR_FUNCTIONS)
        return combine(pool, lambda a, b: function(bounded(a), bounded(b)), is_number, False)
    item = pool.pick()
    return Item(pool.random.choice(FUNCTIONS)(bounded(item)), item.shape, False)


def normalise(pool):
    item = pool.pick(lambda item: item.shape and 0 not in item.shape)
    x, axis = bounded(item), pool.random.choice([None, *range(len(item.shape))])
    total = pt.exp(x).sum(axis=axis, keepdims=True)
    choices = [
        pt.exp(x) / total,
        x - pt.log(total),
        pt.log(pt.exp(x) / total),
        pt.log(pt.special.softmax(x, axis=axis)),
    ]
    return Item(pool.random.choice(choices), item.shape, False)


def reduction(pool):
    item = pool.pick(has_axes)
    axes = tuple(
        pool.random.sample(range(len(item.shape)), pool.random.randint(1, len(item.shape)))
    )
    names = ["sum"] * 4 + (["any", "all"] if item.exact else [])
    names += ["max", "min"] if item.exact and 0 not in item.shape else []
    name, keepdims = pool.random.choice(names), pool.chance(0.3)
    shape = np.empty(item.shape, bool).any(axes, keepdims=keepdims).shape
    if pool.chance(0.1):
        return Item((1 + bounded(item) / 64).prod(axes, keepdims=keepdims), shape, False)
    return Item(getattr(item.variable, name)(axes, keepdims=keepdims), shape, item.exact)


def dot(pool):
    left = pool.pick(lambda item: len(item.shape) in (1, 2) and item.is_float)
    right = pool.fresh(
        (left.shape[-1], *([pool.random.randint(1, 4)] * pool.chance(0.5))), "float64"
    )
    return Item(
        pt.dot(left.variable, right.variable), (*left.shape[:-1], *right.shape[1:]), left.exact
    )


def rearrange(pool):
    item = pool.pick()
    rank, kind = len(item.shape), pool.random.randrange(7)
    order, axis = pool.random.sample(range(rank), rank), pool.random.randint(0, rank)
    if rank > 3 or (kind > 3 and rank == 0):
        raise Unsuitable
    function = [
        lambda lib, x: lib.transpose(x, order),
        lambda lib, x: lib.expand_dims(x, axis),
        lambda lib, x: x.reshape((-1,)),
        lambda lib, x: lib.broadcast_to(x, (2, *x.shape)),
        lambda lib, x: lib.concatenate([x, x[::-1]], axis=order[0]),
        lambda lib, x: x.reshape(x.shape[::-1]),
        lambda lib, x: lib.cumsum(x, axis=order[0]) if item.is_float else lib.ones_like(x),
    ][kind]
    return Item(function(pt, item.variable), function(np, np.zeros(item.shape)).shape, item.exact)


def stack(pool):
    first = pool.pick(lambda item: len(item.shape) < 2)
    items = [first, *(pool.pick(lambda item: item.shape == first.shape) for _ in range(2))]
    return Item(
        pt.stack([item.variable for item in items]), (3, *first.shape), all(map(is_exact, items))
    )


def shape_of(pool):
    item = pool.pick(has_axes)
    return Item(item.variable.shape[pool.random.randrange(len(item.shape))], (), True)


def make_index(pool, shape):
    """The same subscripts for NumPy and for PyTensor."""
    random, plain, symbolic = pool.random, [], []

    def lift(number):
        return number if number is None or pool.chance(0.7) else pool.given(number)

    count = random.choice([0, 1, 2, 4])
    for length in shape[: random.randint(1, len(shape))]:
        if length and pool.chance(0.2):
            plain.append(
                np.array([random.randrange(-length, length) for _ in range(count)], "int64")
            )
            symbolic.append(pool.given(plain[-1]))
        elif length and pool.chance(0.35):
            plain.append(random.choice([0, -1, random.randrange(-length, length)]))
            symbolic.append(lift(plain[-1]))
        else:
            bounds = [None if pool.chance(0.5) else random.randint(-4, 4) for _ in range(2)]
            bounds.append(random.choice([None] * 5 + [1, -1, -1, 2, -2]))
            plain.append(slice(*bounds))
            symbolic.append(slice(*map(lift, bounds)))
    return np.empty(shape, bool)[tuple(plain)].shape, tuple(symbolic)


def read(pool):
    item = pool.pick(has_axes)
    shape, index = make_index(pool, item.shape)
    return Item(item.variable[index], shape, item.exact)


def write(pool):
    item = pool.pick(lambda item: item.shape and is_number(item))
    shape, index = make_index(pool, item.shape)
    dtype = item.variable.dtype
    value = pool.fitting(shape, lambda other: other.variable.dtype == dtype, dtype)
    target = item.variable.zeros_like() if pool.chance(0.2) else item.variable
    written = (pt.set_subtensor if pool.chance(0.5) else pt.inc_subtensor)(
        target[index], value.variable
    )
    exact = item.exact and value.exact
    return [Item(written[index], shape, exact)] * pool.chance(0.3) + [
        Item(written, item.shape, exact)
    ]


def branch(pool):
    item, test = pool.pick(), pool.pick(is_exact)
    other = pool.pick(
        lambda other: other.shape == item.shape and other.variable.type == item.variable.type
    )
    return Item(
        ifelse(test.variable.sum() > 0, item.variable, other.variable),
        item.shape,
        item.exact and other.exact,
    )


def gradient(pool):
    cost = pool.pick(lambda item: item.is_float)
    leaves = [
        v
        for v in pytensor.graph.graph_inputs([cost.variable])
        if v in pool.arguments and v.dtype.startswith("float")
    ]
    if not leaves or pool.depth:
        raise Unsuitable
    leaf = pool.random.choice(leaves)
    slope = pytensor.grad(pt.sin(bounded(cost)).sum(), leaf, disconnected_inputs="ignore")
    return Item(slope, pool.arguments[leaf].shape, False)


def scan(pool):
    random = pool.random
    if pool.depth >= 3:
        raise Unsuitable
    steps = random.randint(1, 5)
    sequences = [
        pool.fresh((steps + random.choice([0, 0, 2]), *random.choice([(), (), (3,)])))
        for _ in range(random.randint(0, 2))
    ]
    starts = [pool.pick(lambda item: len(item.shape) < 3) for _ in range(random.randint(0, 3))]
    taps = [random.choice([[-1], [-1], [-1], [-2, -1], [-3]]) for _ in starts]
    stop = random.randint(1, steps) if pool.chance(0.2) else None
    seeds = [random.getrandbits(32) for _ in range(random.randint(0, 4))]
    shapes = [start.shape for start in starts]

    def body(*arguments):
        variables = list(arguments)
        rows = [Item(variables.pop(0), sequence.shape[1:], True) for sequence in sequences]
        counter = variables.pop(0)
        states = [
            [Item(variables.pop(0), start.shape, False) for _ in own]
            for start, own in zip(starts, taps, strict=True)
        ]
        inner = pool.nested(
            [Item(counter, (), True), *(state for own in states for state in own), *rows]
        )
        grow(inner, seeds)
        inner.random = random
        updates = []
        for own in states:
            old, term = own[0].variable, bounded(inner.fitting(own[0].shape)).astype("float64")
            updates.append(
                random.choice([old + term, old + term, own[-1].variable / 2 - term * old, old])
            )
            updates[-1] = pt.specify_shape(updates[-1], old.type.shape) if old.ndim else updates[-1]
        shapes.append(inner.items[-1].shape)
        outputs = [counter + 1, *updates, inner.items[-1].variable * 1]
        return (outputs, until(counter + 1 >= stop)) if stop else outputs

    def history(start, own):
        x = bounded(start).astype("float64")
        return (
            x
            if own == [-1]
            else {"initial": pt.stack([x + k for k in range(-own[0])]), "taps": own}
        )

    _, *traces = pytensor.scan(
        body,
        [sequence.variable for sequence in sequences],
        [pt.constant(0, dtype="int64"), *map(history, starts, taps), None],
        n_steps=pool.given(steps),
        mode=REFERENCE,
        return_updates=False,
    )
    cuts = [-1, -1, 0, slice(None), slice(None), slice(-2, None), slice(2), slice(1, None)]
    items = []
    for trace, shape in zip(traces, shapes, strict=True):
        cut = random.choice(cuts)
        items.append(
            Item(
                trace[cut],
                np.empty((stop or steps, *shape))[cut].shape,
                not trace.dtype.startswith("float"),
            )
        )
    random.shuffle(items)
    return items


WEIGHTS = {
    arithmetic: 8, with_literal: 4, discontinuous: 2, integer_division: 1, bitwise: 1, rounding: 1,
    cast: 2, switch: 3, smooth: 6, normalise: 1, reduction: 4, dot: 2, rearrange: 4, stack: 1,
    shape_of: 1, read: 6, write: 4, branch: 1, gradient: 3, scan: 2,
}  # fmt: skip


def grow(pool, seeds):
    """Each seed makes one step, so that any of them can be left out."""
    for seed in seeds:
        pool.random = Random(seed)
        [step] = pool.random.choices(list(WEIGHTS), WEIGHTS.values())
        with contextlib.suppress(Unsuitable):
            made = step(pool)
            pool.items += made if isinstance(made, list) else [made]
