"""The problems in PyTensor, compiled by tgraph."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import pytensor
import pytensor.tensor as pt
from problems import Integral, Ode, Root, density
from pytensor.tensor.optimize import root

import tgraph

Array = Any


def join(parts: list[Array]) -> Array:
    return pt.concatenate([pt.atleast_1d(part) for part in parts])


def own_ode(problem: Ode, x: Array, rtol: float, atol: float) -> Array:
    """One subject's equation, and `tgraph.vectorize` for the rest."""
    ends = np.cumsum(problem.times[..., -1], axis=1)
    starts = np.c_[np.zeros(len(ends)), ends[:, :-1]]
    times = (starts[..., None] + problem.times).reshape(len(ends), -1)
    amounts = problem.doses[..., None] * np.eye(problem.states)[0]

    def solve(p: Array, times: Array, starts: Array, amounts: Array) -> Array:
        return tgraph.solve_ode(
            lambda _t, y: join(problem.slope(y, p)), join(problem.start(p)), times,
            jumps=(starts, amounts) if problem.doses.any() else None, rtol=rtol, atol=atol,
        )  # fmt: skip

    rows = [problem.parameters(pt, x), *map(pt.as_tensor, (times, starts, amounts))]
    if len(times) == 1:
        paths = solve(*(row[0] for row in rows))
    else:
        subject = [pt.tensor(shape=row.type.shape[1:]) for row in rows]
        paths = tgraph.vectorize(solve(*subject), dict(zip(subject, rows, strict=True)))
    return pt.log(paths[..., problem.seen]).reshape(problem.data.shape)


def library_ode(problem: Ode, x: Array) -> Array:
    """PyMC's Op takes no tolerance. It uses SciPy's, of 1.5e-8."""
    import pymc.ode

    p, sizes = (
        problem.parameters(pt, x)[0],
        {"n_states": problem.states, "n_theta": len(problem.typical)},
    )
    solver = pymc.ode.DifferentialEquation(
        lambda y, _t, p: join(problem.slope(y, p)), problem.times[0, 0], **sizes
    )
    return pt.log(solver(join(problem.start(p)), p)[:, problem.seen]).reshape(problem.data.shape)


def library_root(problem: Root, x: Array, rtol: float) -> Array:
    u, row, p = pt.tensor(shape=(3,)), pt.tensor(shape=(2,)), problem.typical * pt.exp(x)
    solution, _ = root(pt.stack(problem.residual(pt, u, p, row)), u, optimizer_kwargs={"tol": rtol})
    guesses = np.array([*map(problem.guess, problem.conditions)])
    batch = {u: pt.as_tensor(guesses), row: pt.as_tensor(problem.conditions)}
    return pytensor.graph.vectorize_graph(solution, batch)[:, -1]


def own_integral(problem: Integral, x: Array, rtol: float, atol: float) -> Array:
    limit, p = pt.dscalar(), problem.typical * pt.exp(x)
    area = tgraph.integrate(lambda t: problem.integrand(pt, t, p), 0, limit, rtol=rtol, atol=atol)
    return pt.log(tgraph.vectorize(area, {limit: pt.as_tensor(problem.limits)}))


def with_tgraph(problem: Any, rtol: float, atol: float, method: str) -> Callable[..., Any]:
    tgraph.set_default()
    warnings.simplefilter("error", tgraph.PythonFallbackWarning)
    x = pt.tensor("x", shape=(problem.size,))
    match problem, method:
        case Ode(), "own":
            predicted = own_ode(problem, x, rtol, atol)
        case Ode(), "library":
            predicted = library_ode(problem, x)
        case Root(), "library":
            predicted = library_root(problem, x, rtol)
        case Integral(), "own":
            predicted = own_integral(problem, x, rtol, atol)
    value = density(pt, x, predicted, problem.data)
    return tgraph.function([x], [value, tgraph.grad(value, x)], trust_input=True)
