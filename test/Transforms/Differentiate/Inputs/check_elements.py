"""check_elements.py REFERENCE: differentiates each element op at an ordinary point.

mpmath differentiates the op's definition. An op that has none here fails the test.
"""

import re
import sys
from pathlib import Path

import mpmath as mp
import numpy as np
from cases import call

mp.mp.dps = 30


def gammainc(a, x):
    return mp.gammainc(a, 0, x, regularized=True)


def betainc(a, b, x):
    return mp.betainc(a, b, 0, x, regularized=True)


def invert(function, low=0.01, high=20):
    return lambda *x: mp.findroot(
        lambda y: function(*x[:-1], y) - x[-1], (low, high), solver="ridder", maxsteps=200
    )


DEFINITIONS = {
    "add": lambda *x: sum(x),
    "mul": lambda a, b: a * b,
    "absorbing_mul": lambda a, b: a * b,
    "sub": lambda a, b: a - b,
    "div": lambda a, b: a / b,
    "floor_div": lambda a, b: mp.floor(a / b),
    "mod": lambda a, b: a - b * mp.floor(a / b),
    "pow": mp.power,
    "maximum": max,
    "minimum": min,
    "neg": lambda x: -x,
    "abs": abs,
    "clip": lambda x, low, high: min(max(x, low), high),
    **dict.fromkeys(["trunc", "round_even", "round_away"], lambda x: mp.mpf(0)),
    "round_half": lambda x: x,
    "exp2": lambda x: 2**x,
    "log2": lambda x: mp.log(x, 2),
    "softplus": lambda x: mp.log1p(mp.exp(x)),
    "log1mexp": lambda x: mp.log(-mp.expm1(x)),
    "logaddexp": lambda a, b: mp.log(mp.exp(a) + mp.exp(b)),
    "erfcx": lambda x: mp.exp(x * x) * mp.erfc(x),
    "erfcinv": lambda y: mp.erfinv(1 - y),
    "log_ndtr": lambda x: mp.log(mp.ncdf(x)),
    "ndtri_exp": lambda y: mp.sqrt(2) * mp.erfinv(2 * mp.exp(y) - 1),
    "owens_t": lambda h, a: (
        mp.quad(lambda t: mp.exp(-h * h * (1 + t * t) / 2) / (1 + t * t), [0, a]) / (2 * mp.pi)
    ),
    "lgamma": mp.loggamma,
    "polygamma": lambda n, x: mp.psi(int(n), x),
    "gammainc": gammainc,
    "gammaincc": lambda a, x: 1 - gammainc(a, x),
    "log_gammainc": lambda a, x: mp.log(gammainc(a, x)),
    "log_gammaincc": lambda a, x: mp.log(1 - gammainc(a, x)),
    "gammaincinv": invert(gammainc),
    "gammainccinv": invert(lambda a, x: 1 - gammainc(a, x)),
    "betainc": betainc,
    "log_betainc": lambda *x: mp.log(betainc(*x)),
    "log_betaincc": lambda *x: mp.log(1 - betainc(*x)),
    "betaincinv": invert(betainc, high=0.99),
    "jv": mp.besselj,
    "i0": lambda x: mp.besseli(0, x),
    "i1": lambda x: mp.besseli(1, x),
    "ive": lambda v, x: mp.besseli(v, x) * mp.exp(-x),
    "kve": lambda v, x: mp.besselk(v, x) * mp.exp(x),
}
POINT = [0.7, 1.6, 0.4, 0.3]
POINTS = {
    "acosh": [1.5],
    "clip": [1.9, 0.4, 1.6],
    "log1mexp": [-0.7],
    "ndtri_exp": [-0.7],
    "mod": [3.7, 1.6],
    "gammaincinv": [1.6, 0.4],
    "gammainccinv": [1.6, 0.4],
}


def write_module(name, point, first):
    """The operands before `first` are constants."""
    count = len(point) - first
    vector, matrix = f"tensor<{count}xf64>", f"tensor<{count}x{count}xf64>"
    operands = "".join(
        f"%x{k} = tgraph.constant {float(x)} : f64\n"
        if k < first
        else f"%i{k} = tgraph.constant {k - first} : i64\n"
        f"%x{k} = tgraph.subtensor %v[%i{k}] : {vector} -> f64\n"
        for k, x in enumerate(point)
    )
    function = f"""{{ ^bb0(%v: {vector}): {operands}
      %y = tgraph.{name} {", ".join(f"%x{k}" for k in range(len(point)))} : f64
      tgraph.yield %y : f64 }}"""
    row = f"tensor<1x{count}xf64>"
    return f"""func.func @main(%x: {vector}) -> ({row}, {row}, {matrix}) {{
      %forward = tgraph.jacobian forward %x : ({vector}) -> {row} {function}
      %reverse = tgraph.jacobian reverse %x : ({vector}) -> {row} {function}
      %hessian = tgraph.jacobian %x : ({vector}) -> {matrix} {{
      ^bb0(%w: {vector}):
        %gradient = tgraph.jacobian reverse %w : ({vector}) -> {row} {function}
        tgraph.yield %gradient : {row}
      }}
      return %forward, %reverse, %hessian : {row}, {row}, {matrix}
    }}"""


def check(name, arity):
    # A partial derivative is tried at the first order in its last operand.
    is_partial = name.endswith("_partial")
    base = name.removesuffix("_partial")
    first = int(is_partial or name == "polygamma")
    varied = POINTS.get(name, POINT)[: arity - first]
    definition = DEFINITIONS.get(base) or getattr(mp, base)

    def differentiate(*axes):
        orders = np.bincount(axes, minlength=len(varied))
        orders[-1] += is_partial
        fixed = [1] * (name == "polygamma")
        return float(mp.diff(lambda *x: definition(*fixed, *x), varied, orders.tolist()))

    axes = range(len(varied))
    forward, reverse, hessian = call(
        write_module(name, [1] * first + varied, first), "main", [str(varied)]
    )
    gradient = [[differentiate(i) for i in axes]]
    tolerances = {"rtol": 1e-9, "atol": 1e-12, "err_msg": name}
    np.testing.assert_allclose(forward, gradient, **tolerances)
    np.testing.assert_allclose(reverse, gradient, **tolerances)
    upper = np.triu_indices(len(varied))
    wanted = [differentiate(i, j) for i, j in zip(*upper, strict=True)]
    np.testing.assert_allclose(np.array(hessian)[upper], wanted, **tolerances)


sections = Path(sys.argv[1]).read_text().split("\n### `tgraph.")[1:]
ops = {
    section.partition("`")[0]: re.search(r"^%y = \S+ (.*) :", section, re.MULTILINE)[1].count("%")
    for section in sections
    if re.search(r"floats of one type, and the result has that type", section)
}
assert len(ops) > 70
for name, arity in ops.items():
    check(name, arity)
