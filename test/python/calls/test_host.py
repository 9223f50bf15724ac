"""What PyTensor, SciPy and the machine expect of a backend."""

import functools
import os
import re
import subprocess
import sys
import textwrap

import numpy as np
import pytensor
import pytensor.tensor as pt
import pytest
from pytensor.compile.maker import UnusedInputError
from pytensor.compile.mode import Mode
from pytensor.graph.replace import vectorize_graph
from pytensor.raise_op import Assert
from pytensor.tensor import optimize
from pytensor.tensor.random import basic
from pytensor.tensor.random.type import random_generator_type

import tgraph

both_routes = pytest.mark.parametrize(
    "make", [tgraph.function, functools.partial(pytensor.function, mode="TGRAPH")]
)


@both_routes
def test_a_given_may_mention_what_it_replaces(make):
    s, t = pytensor.shared(np.ones(2)), pytensor.shared(np.full(2, 5.0))
    middle = pt.exp(s - 1)
    assert make([], s.sum(), givens={s: s * 2})() == 4
    assert make([], s.sum(), givens={s: s})() == 2
    assert make([], middle.sum(), givens={middle: middle + 1})() == 4
    assert make([], (s + t).sum(), givens=[(s, s * 2), (t, s * 10)])() == 44
    with pytest.raises(AssertionError, match="givens"):
        make([], (s + t).sum(), givens=[(s, t), (t, s)])


@both_routes
def test_a_given_may_replace_one_result_of_several(make):
    x, y = pt.dvectors(2)
    first, second = pt.split(x, [1, 1])
    assert make([x, y], first + second, givens={second: y[:1]})([1, 2], [10]).tolist() == [11]


@both_routes
def test_an_unused_input_is_reported_before_a_missing_one(make):
    used, unused = pt.dscalars("used", "unused")
    with pytest.raises(UnusedInputError, match="unused"):
        make([unused], 2 * used)


@pytest.mark.parametrize("flag", ["profile", "print_global_stats"])
def test_the_profile_flags_reach_tgraph_function(flag, monkeypatch):
    # Nothing is to be printed when the interpreter ends.
    monkeypatch.setattr(
        "pytensor.compile.maker.ProfileStats",
        functools.partial(pytensor.compile.maker.ProfileStats, atexit_print=False),
    )
    x = pt.dscalar()
    with pytensor.config.change_flags(**{flag: True}):
        function = tgraph.function([x], x + 1)
        assert not tgraph.function([x], x + 1, profile=False).profile
    assert (function(1.0), function.profile.fct_callcount) == (2, 1)


@both_routes
def test_a_float32_graph_passes_warn_float64(make):
    with pytensor.config.change_flags(floatX="float32", warn_float64="raise"):
        mean, cov, rng = pt.vector(), pt.matrix(), random_generator_type()
        _, draws = pt.random.multivariate_normal(mean, cov, rng=rng, return_next_rng=True)
        function = make([mean, cov, rng], draws)
    actual = function(np.zeros(2, "float32"), np.eye(2, dtype="float32"), np.random.default_rng(0))
    expected = np.random.default_rng(0).normal(size=2).astype("float32")
    np.testing.assert_array_equal(actual, expected, strict=True)


class Laplace(basic.NormalRV):
    name = "laplace"


@pytest.mark.filterwarnings("ignore::tgraph.PythonFallbackWarning")
@pytest.mark.parametrize(
    ("op", "is_native"),
    [(Laplace(), True), (basic.NormalRV(name="logistic"), True), (basic.NormalRV(name="f"), False)],
)
def test_a_random_variable_is_drawn_by_its_name(op, is_native):
    rng = random_generator_type()
    function = tgraph.function([rng], op(2, 3, size=4, rng=rng, return_next_rng=True)[1])
    expected = getattr(np.random.default_rng(0), op.name)(2, 3, size=4)
    np.testing.assert_allclose(function(np.random.default_rng(0)), expected, rtol=1e-14)
    assert bool(tgraph.explain(function).fallbacks) != is_native


@both_routes
@pytest.mark.filterwarnings("ignore:The `mode` argument of `scan`")
@pytest.mark.parametrize("own", [Mode(), Mode("py", "fast_compile"), tgraph.mode()])
def test_scan_keeps_the_rewrites_that_its_own_mode_asks_for(make, own):
    def double(mode):
        y = pytensor.scan(lambda v: 2 * Assert()(v, v > 0), [x], mode=mode, return_updates=False)
        return make([x], y)([-1.0, 3.0]).tolist()

    x = pt.dvector()
    assert double(own.including("local_remove_all_assert")) == [-2, 6]
    with pytest.raises(AssertionError):
        double(own)


def _cost(t, centre):
    return (pt.log(1 + pt.exp(t)) + (t - centre) ** 2 / 2).sum()


def _slope(t, centre):
    return pt.exp(t) / (1 + pt.exp(t)) + t - centre


SOLVERS = {
    "minimize": (1, lambda t, centre: optimize.minimize(_cost(t, centre), t)),
    "minimize_scalar": (0, lambda t, centre: optimize.minimize_scalar(_cost(t, centre), t)),
    "root": (1, lambda t, centre: optimize.root(_slope(t, centre), t)),
    "root_scalar": (0, lambda t, centre: optimize.root_scalar(_slope(t, centre), t)),
}


@pytest.mark.filterwarnings("ignore::tgraph.PythonFallbackWarning")
@pytest.mark.parametrize("name", SOLVERS)
def test_the_inner_graph_of_an_optimiser_is_stabilised(name):
    rank, solve = SOLVERS[name]
    t, centre, centres = (
        pt.tensor(dtype="float64", shape=(None,) * rank),
        pt.dscalar(),
        pt.dvector(),
    )
    solution, start = solve(t, centre)[0], np.full((1,) * rank, 790.0)
    np.testing.assert_allclose(tgraph.function([t, centre], solution)(start, 800), 799, rtol=1e-6)
    batch = tgraph.function([t, centres], vectorize_graph(solution, {centre: centres}))
    np.testing.assert_allclose(batch(start, [800, 900]).ravel(), [799, 899], rtol=1e-6)


def test_a_lapack_with_64_bit_integers_is_refused(python):
    [printed] = python("""
        import numpy as np, pytensor.tensor as pt
        from scipy.__config__ import CONFIG

        CONFIG["Build Dependencies"]["blas"]["cython blas ilp64"] = True
        a = pt.dmatrix()
        try:
            tgraph.function([a], pt.linalg.det(a))(np.eye(20))
        except ImportError as error:
            print(error)
    """)
    assert "needs a LAPACK with 32-bit integers" in printed


def test_code_for_this_processor_by_name_runs_on_it():
    """A virtual machine may hide features of its processor that no generated code uses."""
    about = subprocess.check_output(["llc-22", "--version"], text=True)
    x = pt.dvector()
    mode = tgraph.mode(cpu=re.search(r"Host CPU: (\S+)", about)[1])
    np.testing.assert_allclose(tgraph.function([x], pt.exp(x), mode)(np.ones(20)), np.e)


@pytest.mark.parametrize("method", ["spawn", "forkserver"])
def test_a_function_in_the_arguments_of_a_worker_uses_one_thread(tmp_path, method):
    script = tmp_path / "script.py"
    script.write_text(
        textwrap.dedent(f"""
            import multiprocessing, os, numpy as np, pytensor.tensor as pt, tgraph

            def count_new_threads(function):
                before = len(os.listdir("/proc/self/task"))
                function(np.ones(2_000_000))
                print(len(os.listdir("/proc/self/task")) - before)

            if __name__ == "__main__":
                x = pt.dvector()
                function = tgraph.function([x], pt.exp(pt.sin(x)).sum())
                context = multiprocessing.get_context({method!r})
                worker = context.Process(target=count_new_threads, args=(function,))
                worker.start()
                worker.join()
        """)
    )
    environment = {name: value for name, value in os.environ.items() if name != "OMP_NUM_THREADS"}
    assert subprocess.check_output([sys.executable, script], env=environment, text=True) == "0\n"
