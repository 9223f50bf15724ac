"""Prints the largest error of each vectorised maths function, in ulps, against mpmath."""

import argparse
from collections.abc import Callable
from typing import Any, NamedTuple

import mpmath as mp
import numpy as np
import pytensor.tensor as pt

import tgraph


class Case(NamedTuple):
    exact: Callable[[Any], Any]
    # Points are spread evenly over the first range, and by order of magnitude over the second.
    dense: tuple[float, float]
    wide: tuple[float, float]
    build: Callable[[Any], Any] | None = None


def exact_erfcx(x: Any) -> Any:
    return mp.exp(x * x) * mp.erfc(x) if x < 1e6 else (1 - 1 / (2 * x * x)) / (x * mp.sqrt(mp.pi))


CASES = {
    "exp": Case(mp.exp, (-4, 4), (-746, 709)),
    "expm1": Case(mp.expm1, (-2, 2), (-746, 709)),
    "log": Case(mp.log, (0, 4), (0, np.inf)),
    "log1p": Case(mp.log1p, (-1, 3), (-1, np.inf)),
    "tanh": Case(mp.tanh, (-2, 2), (-40, 40)),
    "sigmoid": Case(mp.sigmoid, (-8, 8), (-746, 746)),
    "softplus": Case(lambda x: mp.log1p(mp.exp(x)), (-8, 8), (-746, 746)),
    "pow": Case(lambda x: x ** mp.mpf(2.375), (0, 4), (0, 1e15), lambda x: x**2.375),
    "gammaln": Case(mp.loggamma, (0, 14), (0, 1e30)),
    "digamma": Case(mp.digamma, (0, 14), (0, np.inf)),
    "erf": Case(mp.erf, (-3, 3), (-7, 7)),
    "erfc": Case(mp.erfc, (-2, 6), (-7, 28)),
    "erfcx": Case(exact_erfcx, (-2, 6), (-26, np.inf)),
}


def draw_points(case: Case, dtype: str, count: int) -> np.ndarray:
    rng, limits = np.random.default_rng(0), np.finfo(dtype)
    parts = [rng.uniform(*case.dense, count)]
    for end in filter(None, case.wide):
        largest = np.log(min(abs(end), float(limits.max)))
        for smallest in np.log(float(limits.smallest_subnormal)), -3:
            parts.append(np.sign(end) * np.exp(rng.uniform(smallest, largest, count // 4)))
    return np.concatenate(parts).astype(dtype)


def measure(name: str, dtype: str, cpu: str, count: int) -> float:
    case, x = CASES[name], pt.vector(dtype=dtype)
    points = draw_points(case, dtype, count)
    function = tgraph.function([x], (case.build or getattr(pt, name))(x), tgraph.mode(cpu=cpu))
    worst = 0.0
    with mp.workdps(40), np.errstate(over="ignore"):
        for point, value in zip(points.tolist(), function(points).tolist(), strict=True):
            exact = case.exact(mp.mpf(point))
            nearest = np.array(float(exact)).astype(dtype)
            if value != nearest or np.isfinite(nearest):
                error = float(abs(value - exact) / float(np.spacing(abs(nearest))))
                worst = max(worst, error if np.isfinite(error) else np.inf)
    return worst


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cpus", nargs="+", default=["host", "x86-64"])
    parser.add_argument("--count", type=int, default=20_000, help="about half of the points")
    options = parser.parse_args()
    columns = [(dtype, cpu) for dtype in ("float64", "float32") for cpu in options.cpus]
    print("| Function |", " | ".join(f"{dtype}, {cpu}" for dtype, cpu in columns), "|")
    print("|---|" + "--:|" * len(columns))
    for name in CASES:
        errors = (f"{measure(name, *column, options.count):.1f}" for column in columns)
        print(f"| `{name}` |", " | ".join(errors), "|", flush=True)


if __name__ == "__main__":
    main()
