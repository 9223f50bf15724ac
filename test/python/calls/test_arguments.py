"""Calls as optimisers make them: many scalars, from NumPy or by name."""

import inspect

import iminuit
import numpy as np
import pytensor
import pytensor.tensor as pt
import pytest

import tgraph

INPUTS = [pt.dscalar(f"p{k}") for k in range(300)]
VALUES = np.linspace(1, 2, 300)
NAMED = {x.name: value for x, value in zip(INPUTS, VALUES, strict=True)}
CALLS = {
    "numpy": lambda f: f(*VALUES),
    "arrays": lambda f: f(*map(np.array, VALUES)),
    "names": lambda f: f(**NAMED),
    "shuffled": lambda f: f(**{f"p{k}": VALUES[k] for k in reversed(range(300))}),
    "mixed": lambda f: f(*VALUES[:100], **dict(sorted(list(NAMED.items())[100:], reverse=True))),
}


@pytest.fixture
def no_python(monkeypatch):
    monkeypatch.setattr("tgraph._maker.CompiledFunction._call_in_python", None)


@pytest.mark.parametrize("style", CALLS)
def test_each_style_takes_the_native_path(no_python, style):
    function = pytensor.function(INPUTS, pt.stack(INPUTS), mode="TGRAPH")
    np.testing.assert_array_equal(CALLS[style](function), VALUES)


@pytest.mark.parametrize(
    ("dtype", "value"),
    [
        ("float64", 3),
        ("float64", np.float32(0.1)),
        ("float32", np.float32(0.1)),
        ("int64", -(2**63)),
        ("int8", np.int8(-3)),
        ("uint64", np.uint64(2**64 - 1)),
        ("bool", np.True_),
    ],
)
def test_other_scalars_take_it_too(no_python, dtype, value):
    x = pt.scalar(dtype=dtype)
    result = tgraph.function([x], x)(value)
    assert (result.dtype, result) == (dtype, value)


@pytest.mark.parametrize(
    ("dtype", "value"),
    [("int64", np.float64(0.5)), ("int8", 300), ("int64", 2**63), ("int32", np.int64(2**40))],
)
def test_a_scalar_that_would_change_is_refused(dtype, value):
    x = pt.scalar(dtype=dtype)
    with pytest.raises((TypeError, OverflowError)):
        tgraph.function([x], x)(value)


@pytest.mark.parametrize(
    ("arguments", "named"), [([1.0], {"p0": 2.0}), ([1.0], {"p2": 2.0}), ([], {"p1": 2.0})]
)
def test_a_repeated_unknown_or_missing_name_is_refused(arguments, named):
    with pytest.raises((TypeError, KeyError)):
        tgraph.function(INPUTS[:2], INPUTS[0] - INPUTS[1])(*arguments, **named)


def test_a_name_that_two_inputs_have_is_refused():
    first, second = pt.dscalars("x", "x")
    with pytest.raises(TypeError):
        tgraph.function([first, second], first - second)(1.0, x=2.0)


def test_a_function_names_its_parameters():
    mean, unnamed, odd, taken = map(pt.dscalar, ["mean", None, "sigma.b", "x1"])
    offset = pytensor.shared(1.0, "offset")
    misfit = (mean - offset) ** 2 + (unnamed - 2) ** 2 + (odd - 3) ** 2 + (taken - 4) ** 2
    fn = tgraph.function([mean, unnamed, odd, taken], misfit)
    assert str(inspect.signature(fn)) == "(mean, x1_, x2, /, x1)"
    fitted = iminuit.Minuit(fn, **{"mean": 0, "x1_": 0, "sigma.b": 0, "x1": 0}).migrad().values
    np.testing.assert_allclose([fitted["mean"], fitted["sigma.b"]], [1, 3], atol=1e-2)
