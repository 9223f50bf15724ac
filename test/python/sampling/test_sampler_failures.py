"""What `pm.sample` says when a model fails under nutpie."""

import numpy as np
import nutpie
import pymc as pm
import pytensor
import pytensor.tensor as pt
import pytest
from pymc.exceptions import SamplingError
from pytensor.raise_op import Assert

import tgraph
import tgraph.pymc

pytestmark = pytest.mark.filterwarnings("ignore::tgraph.PythonFallbackWarning")

SHORT = {"draws": 200, "tune": 200, "chains": 2, "cores": 2, "random_seed": 1, "quiet": True}


class Table(pytensor.graph.Op):
    """The identity, as far as 0.5."""

    itypes = otypes = (pt.dscalar,)

    def __init__(self, error):
        self.error = error

    def perform(self, node, inputs, outputs):
        if inputs[0] > 0.5:
            raise self.error
        outputs[0][0] = np.array(inputs[0])

    def pullback(self, inputs, outputs, cotangents):
        return cotangents


@pytest.fixture
def start(default_mode):
    with pm.Model():
        yield pm.Normal("a", initval=-1)


@pytest.mark.parametrize("kind", [KeyError, ValueError, RuntimeError])
def test_an_error_of_an_op_stops_the_run(start, kind):
    pm.Normal("y", Table(kind("beyond the table"))(start), 1, observed=0.0)
    with pytest.raises(kind, match=r"(?s)beyond the table.*test_sampler_failures\.py"):
        pm.sample(**SHORT)


@pytest.mark.parametrize("calls", [300, 2000])
def test_an_error_late_in_a_run_ends_it_at_once(start, calls, capfd):
    class Tiring(Table):
        left = calls

        def perform(self, node, inputs, outputs):
            self.left -= 1
            if self.left < 0:
                raise self.error
            outputs[0][0] = np.array(inputs[0])

    pm.Normal("y", Tiring(KeyError("worn out"))(start), 1, observed=0.0)
    with pytest.raises(KeyError, match="worn out"):
        pm.sample(**SHORT | {"draws": 10**7})
    assert "panicked" not in capfd.readouterr().err


@pytest.mark.parametrize("kind", [np.linalg.LinAlgError, OverflowError])
def test_a_numerical_failure_rejects_its_point(start, kind):
    pm.Normal("y", Table(kind())(start), 1, observed=0.0)
    trace = pm.sample(**SHORT)
    assert trace.posterior["a"].max() <= 0.5
    assert trace.sample_stats["diverging"].any()


def test_a_singular_matrix_rejects_its_point(start):
    matrix = np.ones((2, 2)) + pt.minimum(start - 0.5, 0) * np.eye(2)
    pm.Potential("p", 1e-9 * pt.tanh(pt.linalg.inv(matrix)).sum())
    assert pm.sample(**SHORT).posterior["a"].max() < 0.5


def test_an_assertion_stops_the_run_as_it_does_pymcs_own(start):
    pm.Normal("y", Assert("too large")(start, start < 0.5), 1, observed=0.0)
    for sampler in "nutpie", "pymc":
        with pytest.raises(AssertionError, match="too large"):
            pm.sample(nuts_sampler=sampler, **SHORT | {"cores": 1})


def test_an_error_in_a_recorded_variable_stops_the_run(start):
    pm.Deterministic("d", Table(np.linalg.LinAlgError("while recording"))(start))
    with pytest.raises(np.linalg.LinAlgError, match="while recording"):
        pm.sample(**SHORT)


def test_a_bad_index_names_its_line_and_spoils_no_later_run(start):
    effects = pm.Normal("effects", shape=3)
    pm.Normal("y", effects[pm.Data("group", [1, 2, 3])], 1, observed=[0.1, 0.2, 0.3])
    compiled, options = (
        tgraph.pymc.compile_model(),
        {"draws": 9, "chains": 2, "progress_bar": False},
    )
    for _ in range(2):
        with pytest.raises(IndexError, match=r"(?s)index 3 is out of bounds.*effects\[pm.Data"):
            nutpie.sample(compiled, blocking=False, **options).wait()
    assert nutpie.sample(compiled.with_data(group=[0, 1, 2]), **options).posterior["a"].size == 18


def test_data_that_change_a_recorded_shape_are_refused(start):
    pm.Deterministic("d", start * pm.Data("x", [1.0, 2.0]))
    with pytest.raises(ValueError, match="does not have the shape"):
        nutpie.sample(tgraph.pymc.compile_model().with_data(x=[1.0]), chains=1, progress_bar=False)


@pytest.mark.parametrize(
    ("add", "message"),
    [
        (lambda a: pm.Poisson("y", pt.exp(a), observed=[1, -1]), "the log density of y is -inf"),
        (
            lambda a: pm.Potential("p", pt.sqrt(a - pytensor.gradient.zero_grad(a))),
            "the gradient in a is",
        ),
        (lambda a: pm.Potential("p", Table(np.linalg.LinAlgError("flat"))(a + 9)), "Error: flat"),
    ],
)
def test_a_failed_start_names_its_cause(start, add, message):
    add(start)
    with pytest.raises(SamplingError, match=rf"(?s)No starting point works.*a = -.*{message}"):
        pm.sample(**SHORT)
