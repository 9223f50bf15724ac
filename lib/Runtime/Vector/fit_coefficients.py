"""Prints Coefficients.h: least-squares fits at Chebyshev nodes, which are close to minimax."""

from collections.abc import Callable, Sequence

import mpmath as mp

mp.mp.dps = 80
type Function = Callable[[mp.mpf], mp.mpf]

DIGAMMA_ROOT = mp.findroot(mp.digamma, 1.46)


def nodes(low: float, high: float, count: int = 120) -> list[mp.mpf]:
    return [low + (high - low) * mp.sinpi((k + 0.5) / count / 2) ** 2 for k in range(count)]


def fit(
    function: Function, points: Sequence[mp.mpf], top: int, bottom: int, scale: Function
) -> tuple[list[mp.mpf], list[mp.mpf]]:
    """P and Q of these degrees, lowest power first, that make (P / Q - function) / scale small."""
    values, scales = list(map(function, points)), list(map(scale, points))
    denominator = [mp.mpf(1)] if not bottom else [mp.binomial(bottom, k) for k in range(bottom + 1)]
    for _ in range(6 if bottom else 1):
        rows, targets = [], []
        for x, y, size in zip(points, values, scales, strict=True):
            weight = 1 / (size * mp.polyval(denominator[::-1], x))
            powers = [weight * x**k for k in range(max(top, bottom) + 1)]
            rows.append(powers[: top + 1] + [-y * power for power in powers[1 : bottom + 1]])
            targets.append(weight * y)
        system = mp.matrix(rows)
        solution = list(mp.lu_solve(system.T * system, system.T * mp.matrix(targets)))
        numerator, denominator = solution[: top + 1], [mp.mpf(1), *solution[top + 1 :]]
    return numerator, denominator


def show(name: str, numbers: Sequence[mp.mpf]) -> None:
    print(f"constexpr double k{name}[] = {{{', '.join(repr(float(x)) for x in numbers)}}};")


def polynomial(
    name: str, meaning: str, function: Function, low: float, high: float, degree: int
) -> None:
    print(f"\n/// {meaning}")
    show(name, fit(function, nodes(low, high), degree, 0, lambda _: mp.mpf(1))[0])


def near_line(name: str, meaning: str, function: Function, degree: int) -> None:
    """function(1 + t) as a + b t + t P(t) / Q(t), for t up to 7."""
    start, end = (function(x + mp.mpf(10) ** -30) for x in (1, 8))
    a, b = mp.mpf(float(start)), mp.mpf(float((end - start) / 7))
    parts = fit(
        lambda t: (function(1 + t) - start) / t - b,
        nodes(0, 7),
        degree,
        degree,
        lambda t: function(1 + t) / t,
    )
    print(f"\n/// {meaning} is line(t) + t top(t) / bottom(t), with t = x - 1 up to 7.")
    for suffix, numbers in zip(("Line", "Top", "Bottom"), ((a, b), *parts), strict=True):
        show(name + suffix, numbers)


def stirling_rest(w: mp.mpf) -> mp.mpf:
    x = 1 / mp.sqrt(w)
    return (mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2) * x


def digamma_rest(w: mp.mpf) -> mp.mpf:
    x = 1 / mp.sqrt(w)
    return (mp.log(x) - mp.digamma(x) - 1 / (2 * x)) / w


def inverse_erfcx(x: mp.mpf) -> mp.mpf:
    return mp.exp(-x * x) / mp.erfc(x)


print("// Printed by fit_coefficients.py. Each polynomial has its lowest power first.\n")
print("#ifndef TGRAPH_LIB_RUNTIME_VECTOR_COEFFICIENTS_H")
print("#define TGRAPH_LIB_RUNTIME_VECTOR_COEFFICIENTS_H\n\nnamespace tgraph::runtime {")
polynomial(
    "Expm1",
    "(exp(r) - 1 - r) / r², for |r| up to log(2) / 2.",
    lambda r: (mp.expm1(r) - r) / r**2,
    -0.3467,
    0.3467,
    10,
)
polynomial(
    "Log",
    "(2 atanh(s) / s - 2) / s², in s² up to 0.03.",
    lambda z: (2 * mp.atanh(mp.sqrt(z)) / mp.sqrt(z) - 2) / z,
    0,
    0.02945,
    6,
)
polynomial(
    "Stirling",
    "x (lgamma(x) - Stirling's formula), in 1 / x² from x = 8 on.",
    stirling_rest,
    0,
    1 / 64,
    5,
)
polynomial(
    "DigammaTail",
    "x² (log(x) - 1 / 2x - digamma(x)), in 1 / x² from x = 8 on.",
    digamma_rest,
    0,
    1 / 64,
    5,
)
polynomial(
    "Erf", "erf(x) / x - 1, in x² up to 1.", lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z) - 1, 0, 1, 12
)
near_line("Lgamma", "(x - 1) (x - 2) / lgamma(x)", lambda x: (x - 1) * (x - 2) / mp.loggamma(x), 9)
near_line("Digamma", "(x - root) / digamma(x)", lambda x: (x - DIGAMMA_ROOT) / mp.digamma(x), 9)
show("DigammaRoot", [DIGAMMA_ROOT, DIGAMMA_ROOT - mp.mpf(float(DIGAMMA_ROOT))])

print("\n/// 1 / erfcx(x) is sqrt(pi) x + 1 - x top(x) / bottom(x), from x = 0 on.")
top, bottom = fit(
    lambda x: inverse_erfcx(x) - mp.sqrt(mp.pi) * x,
    [4 * u / (1 - u) for u in nodes(0, 1)],
    10,
    11,
    inverse_erfcx,
)
# Taking out the 1 leaves a quotient whose rounding errors count for a fifth at most.
show("ErfcxTop", [b - t for b, t in zip(bottom[1:], [*top[1:], 0], strict=True)])
show("ErfcxBottom", bottom)
print("\n} // namespace tgraph::runtime\n\n#endif // TGRAPH_LIB_RUNTIME_VECTOR_COEFFICIENTS_H")
