"""The problems with tgraph."""

import warnings
from collections.abc import Callable
from typing import Any

import pytensor.tensor as pt
from problems import Data, Problem

import tgraph

warnings.simplefilter("error", tgraph.PythonFallbackWarning)


def compile_marginal(problem: Problem, d: Data) -> Callable[..., Any]:
    x, u = pt.tensor("x", shape=problem.point.shape), pt.tensor("u", shape=(d.n,))
    value, _ = tgraph.laplace(problem.joint(pt, x, u, d), u)
    return tgraph.function([x], [value, tgraph.grad(value, x)], trust_input=True)


def prepare_fit(problem: Problem, d: Data) -> Callable[[], tuple[list[float], list[float]]]:
    """The fit gives the parameters' estimates and errors. It finds those of the effects too."""
    # After the other figures have been taken, since it is large.
    import pymc as pm

    with pm.Model() as model:
        x, u = pm.Flat("x", shape=problem.point.shape), pm.Flat("u", shape=d.n)
        pm.Potential("joint", problem.joint(pt, x, u, d))

    def fit() -> tuple[list[float], list[float]]:
        table = tgraph.pymc.fit(model, "u").summary("x")
        return table["estimate"].tolist(), table["standard_error"].tolist()

    return fit
