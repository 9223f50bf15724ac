"""Plots the time of a value and gradient against their error, at a range of tolerances."""

import argparse
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pytensor.tensor as pt
import scipy.integrate

import tgraph

type Slope = Callable[[Any, Any], list[Any]]
PARAMETERS = np.ones(3)


def predator_prey(y: Any, p: Any) -> list[Any]:
    return [p[0] * y[0] - p[1] * y[0] * y[1], y[0] * y[1] - 3 * p[2] * y[1]]


def robertson(y: Any, p: Any) -> list[Any]:
    slow, fast = p[0] * 0.04 * y[0] - p[1] * 1e4 * y[1] * y[2], p[2] * 3e7 * y[1] ** 2
    return [-slow, slow - fast, fast]


def van_der_pol(y: Any, p: Any) -> list[Any]:
    return [p[1] * y[1], 1000 * p[0] * (1 - y[0] ** 2) * y[1] - p[2] * y[0]]


def hires(y: Any, p: Any) -> list[Any]:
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


# The slope, the start and the end time.
PROBLEMS: dict[str, tuple[Slope, list[float], float]] = {
    "Predator and prey": (predator_prey, [1, 1], 10),
    "Robertson": (robertson, [1, 0, 0], 4e5),
    "Van der Pol": (van_der_pol, [2, 0], 1200),
    "HIRES": (hires, [1, 0, 0, 0, 0, 0, 0, 0.0057], 321.8122),
}


def solve_in_scipy(slope: Slope, start: list[float], end: float) -> np.ndarray:
    """The first state at the end, and its gradient. Complex steps give the tangents' slopes."""
    n = len(start)

    def augmented(z: np.ndarray, _: float) -> np.ndarray:
        pairs = zip(z[:n] + 1e-30j * z[n:].reshape(3, n), np.eye(3), strict=True)
        pushed = [np.imag(slope(y, PARAMETERS + 1e-30j * e)) * 1e30 for y, e in pairs]
        return np.r_[slope(z[:n], PARAMETERS), np.ravel(pushed)]

    first = np.r_[start, np.zeros(3 * n)]
    return scipy.integrate.odeint(augmented, first, [0, end], rtol=1e-13, atol=1e-17, mxstep=10**7)[
        1, ::n
    ]


def measure(slope: Slope, start: list[float], end: float, rtol: float) -> tuple[float, np.ndarray]:
    p = pt.tensor("p", shape=(3,))
    last = tgraph.solve_ode(lambda _, y: slope(y, p), start, [end], rtol=rtol, atol=rtol * 1e-4)[
        0, 0
    ]
    function = tgraph.function([p], [last, tgraph.grad(last, p)])
    seconds = min(timeit.repeat(lambda: function(PARAMETERS), number=5, repeat=5)) / 5
    return seconds, np.hstack(function(PARAMETERS))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plot", type=Path, default=Path("docs/precision.svg"))
    picture, panels = plt.subplots(1, 4, figsize=(10, 3), sharey=True, layout="constrained")
    for panel, (name, problem) in zip(panels, PROBLEMS.items(), strict=True):
        truth = solve_in_scipy(*problem)
        times, results = zip(*(measure(*problem, 10.0**-k) for k in range(4, 12)), strict=True)
        errors = abs(np.array(results) - truth)
        for label, part in ("value", slice(1)), ("gradient", slice(1, None)):
            relative = errors[:, part].max(axis=1) / abs(truth[part]).max()
            panel.loglog(relative, 1e6 * np.array(times), "o-", label=label)
            print(name, label, *(f"{error:.0e}" for error in relative))
        panel.set(title=name, xlabel="relative error")
        panel.invert_xaxis()
    panels[0].set(ylabel="µs for both")
    panels[0].legend()
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "tgraph"})
    picture.savefig(parser.parse_args().plot, metadata={"Date": None})


if __name__ == "__main__":
    main()
