"""`tgraph.solve_ode`, against closed forms and SciPy."""

import ctypes
import pickle

import numpy as np
import pytensor
import pytensor.tensor as pt
import pytest
import scipy.integrate
import scipy.linalg
from numpy.testing import assert_allclose

import tgraph

TIGHT = {"rtol": 1e-10, "atol": 1e-12}
METHODS = ["auto", "explicit", "stiff"]


def central(function, point, step=1e-5):
    moves = step * np.eye(len(point))
    return np.array([(function(point + m) - function(point - m)) / (2 * step) for m in moves])


@pytest.mark.parametrize("method", METHODS)
def test_derivatives_to_third_order(method):
    x = pt.tensor("x", shape=(3,))
    last = tgraph.solve_ode(lambda t, y: -x[0] * t * y, x[1], [x[2]], method=method, **TIGHT)[0]
    exact = x[1] * pt.exp(-x[0] * x[2] ** 2 / 2)

    def derive(y):
        curvature = tgraph.hessian(y, x)
        along = tgraph.jvp(y, x, np.array([1e-9, 2e-9, -1e-9])) * 1e9
        return [y, tgraph.grad(y, x), along, curvature, tgraph.grad(curvature[0, 2], x)]

    for own, truth in zip(
        *(tgraph.function([x], derive(y))([0.7, 3, 1.5]) for y in (last, exact)), strict=True
    ):
        assert_allclose(own, truth, rtol=1e-7, atol=1e-9)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", [(6, 6), (None, None), (12, 12), (20, 20)])
def test_a_linear_system_with_many_parameters(method, shape):
    rng, n = np.random.default_rng(0), shape[0] or 5
    a, start = pt.tensor("a", shape=shape), pt.tensor("start", shape=shape[:1])
    times, weights = np.array([0, 0.3, 0.3, 1]), rng.normal(size=(4, n))
    path = tgraph.solve_ode(lambda t, y: a @ y, start, times, method=method, **TIGHT)
    exact = pt.stack([pt.linalg.expm(t * a) @ start for t in times])
    point = rng.normal(size=(n, n)) / 3, rng.normal(size=n)
    own, truth = (
        tgraph.function([a, start], [y, *tgraph.grad((weights * y**2).sum(), [a, start])])(*point)
        for y in (path, exact)
    )
    for found, wanted in zip(own, truth, strict=True):
        assert_allclose(found, wanted, rtol=1e-6, atol=1e-7)


def robertson(y, p):
    slow, fast = p[0] * 0.04 * y[0] - p[1] * 1e4 * y[1] * y[2], p[2] * 3e7 * y[1] ** 2
    return [-slow, slow - fast, fast]


def van_der_pol(y, p):
    return [p[1] * y[1], 1000 * p[0] * (1 - y[0] ** 2) * y[1] - p[2] * y[0]]


def hires(y, p):
    bound = 280 * p[0] * y[5] * y[7]
    return [
        -1.71 * p[1] * y[0] + 0.43 * y[1] + 8.32 * y[2] + 0.0007 * p[2],
        1.71 * p[1] * y[0] - 8.75 * y[1],
        -10.03 * y[2] + 0.43 * y[3] + 0.035 * y[4],
        8.32 * y[1] + 1.71 * y[2] - 1.12 * y[3],
        -1.745 * y[4] + 0.43 * y[5] + 0.43 * y[6],
        -bound + 0.69 * y[3] + 1.71 * y[4] - 0.43 * y[5] + 0.69 * y[6],
        bound - 1.81 * y[6],
        -bound + 1.81 * y[6],
    ]


STIFF = {
    "robertson": (robertson, [1, 0, 0], [0.4, 40, 4e5]),
    "van_der_pol": (van_der_pol, [2, 0], [500, 1200]),
    "hires": (hires, [1, 0, 0, 0, 0, 0, 0, 0.0057], [5, 321.8122]),
}


@pytest.mark.parametrize("size", [3, None], ids=["columns", "adjoint"])
@pytest.mark.parametrize("name", STIFF)
def test_the_standard_stiff_problems_need_no_option(name, size):
    slope, start, times = STIFF[name]
    n = len(start)

    def augmented(z, _):
        """Complex steps give the sensitivities' slopes."""
        moved = z[:n] + 1e-30j * z[n:].reshape(3, n)
        pushed = [
            np.imag(slope(y, 1 + 1e-30j * e)) * 1e30 for y, e in zip(moved, np.eye(3), strict=True)
        ]
        return np.r_[slope(z[:n], np.ones(3)), np.ravel(pushed)]

    truth = scipy.integrate.odeint(
        augmented, np.r_[start, np.zeros(3 * n)], [0, *times], rtol=1e-11, atol=1e-14, mxstep=10**6
    )[1:]
    p = pt.tensor("p", shape=(size,))
    # An index that moves keeps the whole vector of unknown length in the equation.
    path = tgraph.solve_ode(
        lambda t, y: slope(y, p[np.arange(3) + (t < -1)]),
        np.array(start, float), times, rtol=1e-8, atol=1e-12,
    )  # fmt: skip
    values, slopes = tgraph.function([p], [path, tgraph.grad(path[-1, 0], p)])(np.ones(3))
    assert_allclose(values, truth[:, :n], rtol=1e-5, atol=1e-10)
    assert_allclose(slopes, truth[-1, n::n], rtol=1e-4)


def solve_with_size(size, build, point):
    """With a vector of unknown length that the slope reads whole, the adjoint equation is used."""
    x, idle = pt.tensor("x", shape=(len(point),)), pt.tensor("idle", shape=(size,))
    result = build(x, lambda t: pt.sin(idle * t).sum())
    function = tgraph.function([x, idle], [result, *tgraph.grad(result, [x, idle])])
    return function(point, np.zeros(1))[:2]


ROUTES = pytest.mark.parametrize("size", [1, None], ids=["columns", "adjoint"])


@ROUTES
def test_a_state_at_rest_has_an_accurate_slope(size):
    def build(x, zero):
        return tgraph.solve_ode(lambda t, y: x[0] * pt.cos(5 * t) - y + zero(t), 0, [10])[0]

    _, slope = solve_with_size(size, build, [0.0])
    assert_allclose(slope, (np.cos(50) + 5 * np.sin(50) - np.exp(-10)) / 26, rtol=1e-5)


@ROUTES
def test_a_huge_rate_has_an_accurate_slope(size):
    def build(x, zero):
        return (
            tgraph.solve_ode(lambda t, y: 1e8 * (pt.exp(-x[0] * t) - y) + zero(t), 1, [5])[0] ** 2
        )

    value, slope = solve_with_size(size, build, [0.3])
    assert_allclose([value, *slope], np.exp(-3) * np.array([1, -10]), rtol=1e-5)


@ROUTES
def test_every_time_and_amount_has_a_derivative(size):
    def build(x, zero):
        jumps = [x[3], x[0], 9], [x[4], 2, 7]
        path = tgraph.solve_ode(
            lambda t, y: -x[5] * t * y + zero(t), 1, [1, x[1], x[2]], t0=x[0], jumps=jumps, **TIGHT
        )
        return path @ [1, 2, 3]

    def exact(x):
        def decay(start, end):
            return np.exp(-x[5] * (end**2 - start**2) / 2)

        return 3 * decay(x[0], np.r_[1, x[1:3]]) @ [1, 2, 3] + 3 * x[4] * decay(x[3], x[2])

    point = np.array([0.2, 1.5, 3, 2, 4, 0.3])
    value, slope = solve_with_size(size, build, point)
    assert_allclose(value, exact(point), rtol=1e-8)
    assert_allclose(slope, central(exact, point), rtol=1e-6)


def test_a_reading_at_a_jump_is_the_one_before_it():
    path = tgraph.solve_ode(lambda t, y: 0, 1, [0, 1, 1, 2], jumps=([1, 0, 1], [10, 100, 1000]))
    assert list(tgraph.function([], path)()) == [1, 101, 101, 1111]


INFUSIONS = {
    "named": lambda t, a, b: (pt.searchsorted(pt.stack([a, a + b]), t) % 2, [a, a + b]),
    "compared": lambda t, a, b: (pt.switch((t > a) & (t - a < b), 1, 0), None),
    "signs": lambda t, a, b: ((pt.sign(2 * (t - a)) - pt.sign(t - b - a)) / 2, None),
}


@ROUTES
@pytest.mark.parametrize("spelling", INFUSIONS)
def test_a_short_infusion_is_not_missed_and_its_ends_have_slopes(size, spelling):
    def build(x, zero):
        def infuse(t):
            return INFUSIONS[spelling](t, x[0], x[1])

        breaks = infuse(pt.dscalar())[1]
        return tgraph.solve_ode(
            lambda t, y: 1e3 * infuse(t)[0] - y / 9 + zero(t), 0, [24], breaks=breaks
        )[0]

    def exact(x):
        return 9e3 * np.exp((x[0] - 24) / 9) * np.expm1(x[1] / 9)

    point = np.array([5.1, 0.01])
    value, slope = solve_with_size(size, build, point)
    assert_allclose([value, *slope], [exact(point), *central(exact, point)], rtol=1e-5)


@ROUTES
def test_no_daily_pulse_is_missed_and_its_period_has_a_slope(size):
    def build(x, zero):
        return tgraph.solve_ode(lambda t, y: (t % x[0] < x[1]) - y / 99 + zero(t), 0, [100])[0]

    def exact(x):
        return 99 * np.expm1(x[1] / 99) * np.exp((x[0] * np.arange(5) - 100) / 99).sum()

    point = np.array([24, 0.05])
    value, slope = solve_with_size(size, build, point)
    assert_allclose([value, *slope], [exact(point), *central(exact, point)], rtol=1e-5)


def test_a_table_of_days_needs_no_breaks():
    rates, end = pt.dvector("rates"), pt.dscalar("end")
    total = tgraph.solve_ode(lambda t, y: rates[t.astype("int64")], 0, [end])[0]
    function = tgraph.function([rates, end], [total, *tgraph.grad(total, [rates, end])])
    assert_allclose(np.hstack(function([0, 0, 0, 5, 0, 2], 5.5)), [6, 1, 1, 1, 1, 1, 0.5, 2])


def test_a_state_in_small_units_keeps_its_digits():
    rate = pt.dscalar("rate")
    last = tgraph.solve_ode(lambda t, y: -rate * y, 1e-20, [3])[0]
    found = tgraph.function([rate], [last, tgraph.grad(last, rate)])(1)
    assert_allclose(found, 1e-20 * np.exp(-3) * np.array([1, -3]), rtol=1e-5)


@pytest.mark.parametrize("power", [0.5, 2])
def test_a_saturating_curve_from_zero(power):
    def slope(y, k):
        return 1 - y**k / (1 + y**k)

    def solve_in_scipy(k):
        return scipy.integrate.odeint(lambda y, _: slope(y, k), 0, [0, 1], rtol=1e-12, atol=1e-14)[
            1, 0
        ]

    k = pt.dscalar("k")
    last = tgraph.solve_ode(lambda t, y: slope(y, k), 0, [1])[0]
    found = tgraph.function([k], [last, tgraph.grad(last, k)])(power)
    assert_allclose(
        found, [solve_in_scipy(power), *central(solve_in_scipy, np.array([power]))], rtol=1e-5
    )


@ROUTES
def test_a_jump_that_the_state_sets_off_is_refused_but_a_kink_is_not(size):
    def build(slope):
        return lambda x, zero: tgraph.solve_ode(
            lambda t, y: slope(y, x[0]) + zero(t), 0, [2], **TIGHT
        )[0]

    with pytest.raises(NotImplementedError, match=r"jumps near t = (0\.4999|0\.5)"):
        solve_with_size(size, build(lambda y, c: pt.switch(y < c, 1, 3)), [0.5])
    value, slope = solve_with_size(size, build(lambda y, c: 1 + pt.switch(y < c, 0, y - c)), [0.5])
    assert_allclose([value, *slope], [np.exp(1.5) - 0.5, 1 - np.exp(1.5)], rtol=1e-6)


def test_a_matrix_of_complex_numbers():
    rate, turn = pt.dscalar("rate"), np.array([[0, 1], [1, 0.5]])
    path = tgraph.solve_ode(lambda t, u: -1j * rate * (turn @ u), np.eye(2) + 0j, [1.5], **TIGHT)
    value, slope = tgraph.function([rate], [path[0], tgraph.grad(path[0, 0, 1].imag, rate)])(0.8)
    assert_allclose(value, scipy.linalg.expm(-1.2j * turn), rtol=1e-8)
    assert_allclose(slope, (-1.5j * turn @ value)[0, 1].imag, rtol=1e-7)


@pytest.mark.parametrize("count", [3, 150])
def test_each_member_of_a_batch_has_its_own_steps_and_method(count):
    rate, lag = pt.dscalars("rate", "lag")
    rates, lags, shared = pt.dvector("rates"), pt.dvector("lags"), pt.dscalar("shared")
    path = tgraph.solve_ode(lambda t, y: rate * (shared - y), 0, [2], jumps=([lag], [1.0]), **TIGHT)
    exact = shared * (1 - pt.exp(-2 * rate)) + pt.exp(-rate * (2 - lag))
    inputs, point = (
        [rates, lags, shared],
        (np.geomspace(0.1, 1e6, count), np.linspace(0, 1, count), 2),
    )

    def evaluate(y):
        total = (tgraph.vectorize(y, {rate: rates, lag: lags}) ** 2).sum()
        slopes = tgraph.grad(total, inputs)
        return tgraph.function(inputs, [total, *slopes, tgraph.grad(slopes[2], lags)])(*point)

    for own, truth in zip(evaluate(path[0]), evaluate(exact), strict=True):
        assert_allclose(own, truth, rtol=1e-6, atol=1e-8)


def test_solvers_inside_one_another_and_inside_a_scan():
    rate = pt.dscalar("rate")

    def step(y):
        def slope(t, y):
            return -y * tgraph.integrate(lambda s: 2 * rate * s, 0, 1)

        return tgraph.solve_ode(slope, y, [0.5], **TIGHT)[0]

    last = pytensor.scan(step, outputs_info=[np.float64(1)], n_steps=4, return_updates=False)[-1]
    found = tgraph.function([rate], [last, tgraph.grad(last, rate)])(0.3)
    assert_allclose(found, np.exp(-0.6) * np.array([1, -2]), rtol=1e-8)


@pytest.mark.parametrize("mode", ["TGRAPH", "FAST_COMPILE"])
def test_pytensors_own_transformations_and_pickles(mode):
    rate, rates = pt.dscalar("rate"), pt.dvector("rates")
    last = tgraph.solve_ode(lambda t, y: -rate * y, 1, [2], **TIGHT)[0]
    outputs = [
        last,
        pt.grad(last, rate),
        pt.grad(pt.grad(last, rate), rate),
        tgraph.grad(last, rate),
    ]
    batched = pytensor.graph.vectorize_graph(outputs, {rate: rates})
    function = pickle.loads(pickle.dumps(pytensor.function([rates], batched, mode=mode)))
    assert_allclose(function([0.5, 1]), np.outer([1, -2, 4, -2], np.exp([-1, -2])), rtol=1e-7)


def test_a_slope_with_no_derivative_is_solved_explicitly():
    negate = pytensor.wrap_py([pt.dscalar], [pt.dscalar])(lambda y: np.array(-y))
    path = tgraph.solve_ode(lambda t, y: negate(y), 1, [1], resolution=np.inf)
    with pytest.warns(tgraph.PythonFallbackWarning):
        function = tgraph.function([], path)
    assert_allclose(function(), np.exp(-1), rtol=1e-5)


@pytest.mark.parametrize("method", ["auto", "stiff"])
@pytest.mark.parametrize("origin", [0, 3])
def test_a_slope_need_not_be_defined_before_the_start(method, origin):
    shape, ages = pt.dscalar("shape"), np.array([0, 0, 2.0])
    hazard = lambda t, y: -shape * (t - origin) ** (shape - 1) * y  # noqa: E731
    path = tgraph.solve_ode(
        hazard, 0, origin + ages, t0=origin, jumps=([origin], [1]), method=method
    )
    left, slope = tgraph.function([shape], [path, tgraph.grad(path[-1], shape)])(1.5)
    assert_allclose(left, [0, 0, np.exp(-(2**1.5))], rtol=1e-4)
    assert_allclose(slope, -np.exp(-(2**1.5)) * 2**1.5 * np.log(2), rtol=1e-4)


def test_an_epidemic_from_one_case_in_the_world():
    rate, times = pt.dscalar("rate"), np.arange(1.0, 7)
    slope = lambda t, y: pt.stack([-y[0] * y[1], y[0] * y[1]]) * rate  # noqa: E731
    share = tgraph.solve_ode(slope, [1, 1e-10], times)[:, 1]
    path, slopes = tgraph.function([rate], [share, tgraph.jacobian(share, rate)])(4.5)
    expected = 1 / (1 + 1e10 * np.exp(-4.5 * times))
    assert_allclose(path, expected, rtol=1e-3)
    assert_allclose(slopes, times * expected * (1 - expected), rtol=1e-3)
    assert_allclose(tgraph.function([rate], share)(4.5), expected, rtol=1e-3)


@pytest.mark.parametrize("rate", [1e-15, 1e-9, 1e-3, 1e3])
@pytest.mark.parametrize(
    "has_begun", [lambda t: t > 2, lambda t: t * t > 4], ids=["break", "hidden"]
)
def test_an_infusion_into_nothing_is_right_in_any_units(rate, has_begun):
    times = np.array([1, 3, 4.0])
    path = tgraph.solve_ode(lambda t, y: np.float64(rate) * has_begun(t) - 3 * y, 0, times)
    expected = rate / 3 * -np.expm1(-3 * np.maximum(times - 2, 0))
    assert_allclose(tgraph.function([], path)(), expected, rtol=1e-5)


@pytest.mark.parametrize("start", [[0, 0], [1, 1e-20]])
def test_a_slope_that_is_mere_rounding_holds_nothing_up(start):
    slope = lambda t, y: [0, 1e7 * (pt.sin(t) ** 2 + pt.cos(t) ** 2 - 1)]  # noqa: E731
    assert_allclose(tgraph.function([], tgraph.solve_ode(slope, start, [50]))(), [start], atol=1e-7)


def test_a_trace_may_meet_a_jump():
    path = tgraph.solve_ode(lambda t, y: [0, 100 * (t * t > 900)], [1, 1e-20], [40])
    assert_allclose(tgraph.function([], path)(), [[1, 1000]], rtol=1e-5)


def test_no_times_give_no_rows():
    times, rate = pt.dvector("times"), pt.dscalar("rate")
    path = tgraph.solve_ode(lambda t, y: -rate * y, np.ones(2), times)
    rows, slope = tgraph.function([times, rate], [path, tgraph.grad(path.sum(), rate)])([], 1)
    assert rows.shape == (0, 2)
    assert slope == 0


@pytest.mark.parametrize(
    ("slope", "options", "error", "message"),
    [
        (lambda t, y: y * y, {}, tgraph.SolverError, r"step underflowed at t = (0\.9999|1)"),
        (lambda t, y: pt.sqrt(1.5 - t), {}, tgraph.SolverError, r"step underflowed at t = 1\.[45]"),
        (lambda t, y: pt.cos(1e4 * t), {"max_steps": 50}, tgraph.SolverError, "took 50 steps"),
        (lambda t, y: -1e9 * y, {"method": "explicit"}, tgraph.SolverError, "100000 steps"),
        (lambda t, y: y, {"t0": 2.5}, ValueError, r"2 follows 2\.5"),
        (lambda t, y: y, {"jumps": ([-1], [1])}, ValueError, "a jump comes before the start"),
    ],
)
def test_failures_name_the_time_and_the_line(slope, options, error, message):
    start = pt.dscalar("start")
    path = tgraph.solve_ode(slope, start, [2], **options)
    for outputs in path, tgraph.grad(path[0], start):
        with pytest.raises(error, match=f"(?s){message}.*test_equations.py"):
            tgraph.function([start], outputs)(1)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"method": "RK45"}, "method must be one of"),
        ({"rtol": 0}, "rtol must be"),
        ({"atol": np.nan}, "atol must be"),
        ({"max_steps": 0}, "max_steps must be"),
        ({"times": 1.0}, "times must be a real vector"),
        ({"slope": lambda t, y: y[:1]}, r"the slope must have the shape \(2,\)"),
        ({"slope": lambda t, y: 1j * y}, "y0 must be too"),
        ({"jumps": ([1, 2], [1, 2])}, "a row of the shape"),
    ],
)
def test_bad_arguments_are_refused_at_once(changes, message):
    with pytest.raises((TypeError, ValueError), match=message):
        tgraph.solve_ode(**{"slope": lambda t, y: y, "y0": np.ones(2), "times": [1]} | changes)


@pytest.mark.parametrize("seed", range(12))
def test_random_equations_beside_scipy(seed):
    """Each has its own size, spelling, stiffness, jumps and method."""
    rng = np.random.default_rng(seed)
    n = int(rng.choice([1, 2, 3, 6, 11, 24]))
    mix, decay = rng.normal(size=(n, n)), 10 ** rng.uniform(-1, rng.choice([0, 4]), n)
    times, when = np.sort(rng.uniform(0, 3, 4)), rng.uniform(0, 3, 2)
    amounts, weights = rng.normal(size=(2, n)), rng.normal(size=(4, n))
    as_list, method = rng.integers(2), rng.choice(["auto", "stiff"])

    def slope(t, y, x):
        whole = np.tanh(mix @ y) * x[:n] - decay * y + np.sin(x[n] * t)
        return [whole[k] for k in range(n)] if as_list else whole

    def solve_in_scipy(x):
        y, now, total = x[n + 1 :], 0, 0
        for time, k in sorted(zip([*times, *when], range(6), strict=True)):
            y = scipy.integrate.odeint(
                slope, y, [now, time], (x,), tfirst=True, rtol=1e-12, atol=1e-13, mxstep=10**5
            )[1]
            now, total, y = (
                (time, total + weights[k] @ y, y) if k < 4 else (time, total, y + amounts[k - 4])
            )
        return total

    x, point, direction = pt.tensor("x", shape=(2 * n + 1,)), *rng.normal(size=(2, 2 * n + 1))
    path = tgraph.solve_ode(
        lambda t, y: slope(t, y, x),
        x[n + 1 :],
        times,
        jumps=(when, amounts),
        method=method,
        rtol=1e-8,
        atol=1e-10,
    )
    total = (weights * path).sum()
    value, gradient = tgraph.function([x], [total, tgraph.grad(total, x)])(point)
    along = central(lambda step: solve_in_scipy(point + step * direction), np.zeros(1))
    assert_allclose(
        [value, gradient @ direction], [solve_in_scipy(point), *along], rtol=1e-5, atol=1e-6
    )


def test_a_library_for_c_has_a_solver(tmp_path):
    rate = pt.dscalar("rate")
    last = tgraph.solve_ode(lambda t, y: -rate * y, 1, [2])[0]
    tgraph.compile_library([rate], tgraph.grad(last, rate), tmp_path / "libdecay.so")
    library, slope = ctypes.CDLL(str(tmp_path / "libdecay.so")), ctypes.c_double()
    library.decay_context_create.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.decay_context_create())
    assert library.decay_main(context, ctypes.c_double(0.5), ctypes.byref(slope)) == 0
    library.decay_context_destroy(context)
    assert_allclose(slope.value, -2 * np.exp(-1), rtol=1e-5)


@pytest.mark.parametrize("method", METHODS)
def test_an_op_with_a_rule_of_its_own_has_it_to_every_order_that_a_step_takes(method):
    rate = pt.dscalar()

    def slope(t, y):
        """1 / (2 * (rate + t))"""
        drift = np.array([[0, 1], [-1, 0]]) - (rate + t) * np.eye(2)
        return pt.linalg.solve_continuous_lyapunov(drift, -np.eye(2))[0, 0]

    first = tgraph.grad(tgraph.solve_ode(slope, 0.0, [1.0], method=method)[0], rate)
    found = tgraph.function([rate], [first, tgraph.grad(first, rate)])(1.0)
    assert_allclose(found, [-1 / 4, 3 / 8], rtol=1e-5)
