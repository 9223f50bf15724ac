"""Special functions in mpmath, for finite arguments inside their domains."""

import mpmath as mp


def erfcx(x):
    if x < 1e8:
        return mp.exp(x * x) * mp.erfc(x) if x > -30 else mp.inf
    return (1 - 1 / (2 * x * x)) / (x * mp.sqrt(mp.pi))


def _log_ndtr(x):
    t = -x / mp.sqrt(2)
    return mp.log1p(-mp.erfc(-t) / 2) if x > 0 else mp.log(erfcx(t) / 2) - t * t


def _integrate_tail(log_density, start, direction, width, end):
    """The integral of a density that falls away from `start`, on the scale of `width`."""
    top, room = log_density(start), abs(end - start) / width
    knots = [0, *(k for k in (1, 4, 16, 64) if k < room), min(room, 256)]
    precision = mp.mp.prec

    def scaled(u):
        with mp.workprec(precision):
            return mp.exp(log_density(start + direction * width * u) - top)

    with mp.workdps(20):
        area = mp.quad(scaled, knots, method="gauss-legendre")
    return area * width * mp.exp(top)


def _more_digits(*arguments):
    return mp.extradps(int(max(abs(mp.log10(abs(x))) for x in arguments if x)))


def _gamma_shares(a, x):
    if x == 0:
        return 0, 1
    with _more_digits(a, 1):
        if a < 1e-30:
            return 1 - a * mp.e1(x), a * mp.e1(x)
        if a < 1000:
            return mp.gammainc(a, 0, x, regularized=True), mp.gammainc(a, x, regularized=True)
        direction, scale = (1 if x > a else -1), mp.loggamma(a)
        width = x / (abs(x - a) + mp.sqrt(a))
        tail = _integrate_tail(
            lambda t: (a - 1) * mp.log(t) - t - scale, x, direction, width, mp.inf if x > a else 0
        )
        return (1 - tail, tail)[::direction]


def betainc(a, b, x):
    if x in (0, 1):
        return x
    with _more_digits(a, b, x):
        is_upper = x > (a + 1) / (a + b + 2)
        if is_upper:
            a, b, x = b, a, 1 - x
        scale = mp.loggamma(a) + mp.loggamma(b) - mp.loggamma(a + b)
        if min(a, b) < 1000 and (a < 1000 or x < 0.5):
            series = mp.hyper([a + b, 1], [a + 1], x, maxterms=10**6)
            tail = series * mp.exp(a * mp.log(x) + b * mp.log1p(-x) - scale) / a
        else:
            slope = abs((a - 1) / x - (b - 1) / (1 - x)) + mp.sqrt(a / x**2 + b / (1 - x) ** 2)
            tail = _integrate_tail(
                lambda t: (a - 1) * mp.log(t) + (b - 1) * mp.log1p(-t) - scale, x, -1, 1 / slope, 0
            )
        return 1 - tail if is_upper else tail


def polygamma(n, x):
    n = int(n)
    if x > 0:
        # mpmath sums to a fixed number of places, so a small result needs more of them.
        with mp.extradps(min(int(n * mp.log10(1 + x)), 700)):
            return mp.psi(n, x)
    # mpmath would take a step for each whole number between x and 0.
    part = x - mp.floor(x)
    with _more_digits(x, part):
        terms = mp.zeta(n + 1, part) + (-1) ** (n + 1) * (mp.zeta(n + 1, 1 - part))
    return (-1) ** (n + 1) * mp.factorial(n) * terms + (-1) ** n * polygamma(n, 1 - x)


def owens_t(h, a):
    end = min(abs(a), 40 / abs(h)) if h else abs(a)
    area = mp.quad(
        lambda u: mp.exp(-((h * end * u) ** 2) / 2) / (1 + (end * u) ** 2),
        sorted({0, 0.1, 0.3, 1, *(10**k / end for k in range(20) if 10**k < end)}),
    )
    return mp.sign(a) * area * end * mp.exp(-h * h / 2) / (2 * mp.pi)


def _kve(v, x):
    v = abs(v)
    if v < 1000:
        # K is even in v, and mpmath would spend hundreds of digits on a tiny order.
        return mp.besselk(v if v > 1e-30 else 0, x) * mp.exp(x)
    with _more_digits(v, x):
        peak, width = mp.asinh(v / x), 1 / mp.sqrt(mp.hypot(v, x))
        sides = (
            _integrate_tail(lambda t: v * t - x * (mp.cosh(t) - 1), peak, side, width, mp.inf)
            for side in (1, -1)
        )
        return sum(sides) / 2


def _ive(v, x):
    if x < 0:
        return (-1) ** v * _ive(v, -x)
    if v < 0 and v == mp.floor(v):
        v = -v
    if abs(v) < 1000:
        return mp.besseli(v, x) * mp.exp(-x)
    if v < 0:
        return _ive(-v, x) - 2 / mp.pi * mp.sinpi(v) * _kve(v, x) * mp.exp(-2 * x)
    # Poisson's integral.
    with _more_digits(v, x):
        power = v - 0.5
        peak = x / (power + mp.hypot(power, x))
        width = (1 - peak**2) / mp.sqrt(2 * power * (1 + peak**2))
        scale = v * mp.log(x / 2) - mp.loggamma(v + 0.5) - mp.log(mp.pi) / 2
        return sum(
            _integrate_tail(
                lambda t: power * mp.log(1 - t * t) + x * (t - 1) + scale, peak, side, width, side
            )
            for side in (1, -1)
        )


def _jv(v, x):
    if v < 0 and v == mp.floor(v):
        return (-1) ** v * _jv(-v, x)
    return mp.besselj(v, x, maxprec=40_000, maxterms=10**5)


FUNCTIONS = {
    "erfcx": erfcx,
    "gamma": mp.gamma,
    "gammaln": lambda x: mp.loggamma(x).real,
    "psi": lambda x: (
        mp.psi(0, x) if x > 0 else mp.psi(0, 1 - x) - mp.pi * mp.cospi(x) / mp.sinpi(x)
    ),
    "polygamma": polygamma,
    "owens_t": owens_t,
    "gammainc": lambda a, x: _gamma_shares(a, x)[0],
    "gammaincc": lambda a, x: _gamma_shares(a, x)[1],
    "betainc": betainc,
    "j0": mp.j0,
    "j1": mp.j1,
    "jv": _jv,
    "i0": lambda x: mp.besseli(0, x),
    "i1": lambda x: mp.besseli(1, x),
    "ive": _ive,
    "kve": _kve,
    "hyp2f1": lambda a, b, c, z: mp.hyp2f1(a, b, c, z, zeroprec=2000, maxterms=10**5),
}

# What each inverse undoes, in its last argument.
INVERSES = {
    "erfinv": mp.erf,
    "erfcinv": mp.erfc,
    "ndtri_exp": _log_ndtr,
    "gammaincinv": FUNCTIONS["gammainc"],
    "gammainccinv": FUNCTIONS["gammaincc"],
    "betaincinv": betainc,
}
