"""Log density and gradient of models whose likelihood is a Scan."""

import numpy as np
import pytensor
import pytensor.tensor as pt
from pytensor.tensor import TensorVariable

from .core import Workload
from .data import garch_returns, hmm_observations
from .densities import Model, beta, centred_mv_normal, half_normal, normal


def garch11(steps: int = 200) -> Workload:
    """GARCH(1,1), a scalar recurrence. The data repeat beyond 200 steps."""
    y = np.resize(garch_returns(), steps)
    model = Model()
    mu, omega = model.real(), model.positive()
    arch, share = model.unit_interval(), model.unit_interval()
    model.add(normal(mu, 0.0, 10.0), half_normal(omega, 5.0), beta(arch, 2, 2), beta(share, 2, 2))
    first = pt.constant(0.25, dtype="float64")
    variance = pytensor.scan(
        lambda shock, previous, w, a, b: w + a * shock**2 + b * previous,
        sequences=[y[:-1] - mu],
        outputs_info=[first],
        non_sequences=[omega, arch, (1 - arch) * share],
        return_updates=False,
    )
    model.add(normal(y, mu, pt.sqrt(pt.concatenate([first[None], variance]))))
    return model.logp_and_gradient()


def hmm_forward(steps: int = 100) -> Workload:
    """Forward algorithm of a Gaussian HMM in log space. The data repeat beyond 100 steps."""
    y, states = np.resize(hmm_observations(), steps), 2
    model = Model()
    logits, gaps, sigma = model.real(states, states), model.positive(states), model.positive()
    model.add(normal(logits, 0.0, 2.0), half_normal(gaps, 10.0), half_normal(sigma, 2.0))
    emission = normal(y[:, None], pt.cumsum(gaps), sigma)
    forward = pytensor.scan(
        lambda emit, previous, move: pt.logsumexp(previous[:, None] + move, axis=0) + emit,
        sequences=[emission[1:]],
        outputs_info=[emission[0] - np.log(states)],
        non_sequences=[pt.special.log_softmax(logits, axis=1)],
        return_updates=False,
    )
    model.add(pt.logsumexp(forward[-1]))
    return model.logp_and_gradient()


def kalman(steps: int = 200, states: int = 4, observed: int = 2) -> Workload:
    """Kalman filter with a Cholesky factorisation and solves in every step."""
    rng = np.random.default_rng(4)
    design = pt.constant(rng.normal(size=(observed, states)))
    y = rng.normal(size=(steps, observed)) + 0.3 * rng.normal(size=(steps, observed)).cumsum(0)
    model = Model()
    coupling = model.real(states, states)
    state_sd, noise_sd = model.positive(states), model.positive(observed)
    model.add(normal(coupling, 0.0, 1.0), half_normal(state_sd, 1.0), half_normal(noise_sd, 1.0))

    def step(*variables: TensorVariable) -> list[TensorVariable]:
        y_t, mean, cov, transition, state_cov, noise_cov = variables
        residual = y_t - design @ mean
        chol = pt.linalg.cholesky(design @ cov @ design.T + noise_cov)
        gain = pt.linalg.cho_solve((chol, True), design @ cov).T
        keep = pt.eye(states) - gain @ design
        cov = keep @ cov @ keep.T + gain @ noise_cov @ gain.T
        return [
            transition @ (mean + gain @ residual),
            transition @ cov @ transition.T + state_cov,
            centred_mv_normal(residual, chol),
        ]

    *_, logp = pytensor.scan(
        step,
        sequences=[pt.constant(y)],
        outputs_info=[pt.zeros(states), pt.eye(states), None],
        non_sequences=[
            0.7 * pt.eye(states) + 0.2 * coupling,
            pt.diag(state_sd**2),
            pt.diag(noise_sd**2),
        ],
        return_updates=False,
    )
    model.add(logp)
    return model.logp_and_gradient()
