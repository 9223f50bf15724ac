"""PyMC's distributions at the edges and special values of their parameters, beside mpmath.

Inside the domain, a slope must be right. On its edge, it may instead not be finite, unless
PyTensor's default finds it.
"""

import functools
import itertools

import mpmath as mp
import numpy as np
import pymc as pm
import pytest
from mpmath import log
from pymc_densities import FAMILIES
from pytensor.compile.mode import Mode
from pytensor.gradient import NullTypeGradError

import tgraph.pymc

pytestmark = pytest.mark.filterwarnings("ignore")


def find_slope(density, point, axis, domain):
    """The slope of the logarithm, from each side that is in the domain. None if there is none."""
    slopes = []
    for step in mp.mpf("1e-40"), mp.mpf("-1e-40"):
        if domain[0] <= point[axis] + step <= domain[1]:
            moved = [mp.mpf(v) + step * (k == axis) for k, v in enumerate(point)]
            try:
                slopes.append(log(density(*moved) / density(*map(mp.mpf, point))) / step)
            except ZeroDivisionError:
                return None
    if all(abs(slope) < 1e9 and abs(slope - slopes[0]) < 1e-12 for slope in slopes):
        return float(slopes[0])
    return None


def check(make, density, domains):
    """Gives the number of slopes that it compared, and the faults."""
    with pm.Model() as model:
        # `pm.logp` of a derived distribution would clone the random variables themselves.
        variables = [model.rvs_to_values[pm.Flat(f"v{k}")] for k in range(len(domains))]
        pm.Potential("density", make(*variables))
    ours = tgraph.pymc.compile_model(model).logp_func

    @functools.cache
    def compile_peer():
        mode = Mode("py", "fast_run").excluding("fusion", "inplace")
        try:
            return pm.compile(variables, model.dlogp(), mode=mode, on_unused_input="ignore")
        except (NotImplementedError, NullTypeGradError):
            return lambda *point: np.full(len(point), np.nan)

    count, faults = 0, []
    for point in itertools.product(*(values for *_, values in domains)):
        value, slopes = ours(np.array(point, float))
        is_inside = all(low < v < high for v, (low, high, _) in zip(point, domains, strict=True))
        for axis, actual in enumerate(slopes if np.isfinite(value) else ()):
            if (expected := find_slope(density, point, axis, domains[axis])) is None:
                continue
            count += 1
            is_right = functools.partial(np.isclose, b=expected, rtol=1e-6, atol=1e-8)
            if not is_right(actual) and (
                np.isfinite(actual) or is_inside or is_right(compile_peer()(*point)[axis])
            ):
                faults.append(f"slope {axis} at {point} is {actual}, and not {expected}")
    return count, faults


@pytest.mark.parametrize("family", FAMILIES)
@mp.workdps(80)
def test_each_slope_is_right_or_else_loud_on_an_edge(family):
    (values, *domains), density, *rest = FAMILIES[family]
    make = rest[0] if rest else getattr(pm, family).dist
    if isinstance(values, tuple):
        results = {"free": check(lambda x, *p: pm.logp(make(*p), x), density, [values, *domains])}
    else:
        results = {
            str(x): check(
                lambda *p, x=x: pm.logp(make(*p), x), functools.partial(density, x), domains
            )
            for x in values
        }
    assert any(count for count, _ in results.values())
    faults = [f"{x}: {fault}" for x, (_, found) in results.items() for fault in found]
    assert not faults, "\n".join(faults)
