"""Twelve posteriors from posteriordb, each written once for PyMC and once for Stan.

Both versions declare their parameters in one order, so that gradients can be compared.
"""

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
from registry import Data, posterior

ORDERED = pm.distributions.transforms.ordered


@posterior(
    "eight_schools",
    """
    data { int J; vector[J] y; vector[J] sigma; }
    parameters { vector[J] z; real mu; real<lower=0> tau; }
    model {
      z ~ std_normal();
      mu ~ normal(0, 5);
      tau ~ cauchy(0, 5);
      y ~ normal(mu + tau * z, sigma);
    }
    """,
)
def eight_schools(d: Data) -> None:
    z, mu, tau = pm.Normal("z", shape=d.J), pm.Normal("mu", 0, 5), pm.HalfCauchy("tau", 5)
    pm.Normal("y", mu + tau * z, d.sigma, observed=d.y)


@posterior(
    "radon_all",
    """
    data {
      int J;
      int N;
      array[N] int county_idx;
      vector[N] log_uppm, floor_measure, log_radon;
    }
    parameters {
      real centre;
      real<lower=0> spread;
      vector[J] level;
      vector[2] slope;
      real<lower=0> noise;
    }
    model {
      centre ~ normal(0, 10);
      spread ~ std_normal();
      level ~ normal(centre, spread);
      slope ~ normal(0, 10);
      noise ~ std_normal();
      log_radon ~ normal(level[county_idx] + slope[1] * log_uppm + slope[2] * floor_measure,
        noise);
    }
    """,
)
def radon(d: Data) -> None:
    level = pm.Normal("level", pm.Normal("centre", 0, 10), pm.HalfNormal("spread"), shape=d.J)
    slope = pm.Normal("slope", 0, 10, shape=2)
    mean = level[d.county_idx - 1] + slope[0] * d.log_uppm + slope[1] * d.floor_measure
    pm.Normal("y", mean, pm.HalfNormal("noise"), observed=d.log_radon)


@posterior(
    "election88",
    """
    data {
      int N, n_age, n_edu, n_age_edu, n_state, n_region_full;
      array[N] int age, edu, age_edu, state, region_full, y;
      vector[N] black, female, v_prev_full;
    }
    parameters {
      vector<lower=0, upper=100>[5] s;
      vector[5] w;
      vector[n_age] a;
      vector[n_edu] b;
      vector[n_age_edu] c;
      vector[n_state] d;
      vector[n_region_full] e;
    }
    model {
      w ~ normal(0, 100);
      a ~ normal(0, s[1]);
      b ~ normal(0, s[2]);
      c ~ normal(0, s[3]);
      d ~ normal(0, s[4]);
      e ~ normal(0, s[5]);
      y ~ bernoulli_logit(w[1] + w[2] * black + w[3] * female + w[4] * v_prev_full + w[5] *
        (female .* black) + a[age] + b[edu] + c[age_edu] + d[state] + e[region_full]);
    }
    """,
)
def election(d: Data) -> None:
    s, w = pm.Uniform("s", 0, 100, shape=5), pm.Normal("w", 0, 100, shape=5)
    eta = (
        w[0] + w[1] * d.black + w[2] * d.female + w[3] * d.v_prev_full + w[4] * (d.female * d.black)
    )
    for k, group in enumerate(["age", "edu", "age_edu", "state", "region_full"]):
        effect = pm.Normal(group, 0, s[k], shape=getattr(d, f"n_{group}"))
        eta += effect[getattr(d, group) - 1]
    pm.Bernoulli("y", logit_p=eta, observed=d.y)


@posterior(
    "traffic_accident_nyc",
    """
    data {
      int N, N_edges;
      array[N_edges] int node1, node2;
      array[N] int y;
      vector[N] E;
      real scaling_factor;
    }
    transformed data { vector[N] exposure = log(E); }
    parameters {
      real base;
      real<lower=0> scale;
      real<lower=0, upper=1> share;
      vector[N] own;
      vector[N] field;
    }
    model {
      base ~ std_normal();
      scale ~ std_normal();
      share ~ beta(0.5, 0.5);
      own ~ std_normal();
      target += -0.5 * dot_self(field[node1] - field[node2]);
      sum(field) ~ normal(0, 0.001 * N);
      y ~ poisson_log(exposure + base + scale * (sqrt(1 - share) * own + sqrt(share /
        scaling_factor) * field));
    }
    """,
)
def spatial_counts(d: Data) -> None:
    base, scale, share = pm.Normal("base"), pm.HalfNormal("scale"), pm.Beta("share", 0.5, 0.5)
    own, field = pm.Normal("own", shape=d.N), pm.Flat("field", shape=d.N)
    pm.Potential("smooth", -0.5 * pt.square(field[d.node1 - 1] - field[d.node2 - 1]).sum())
    pm.Potential("centred", pm.logp(pm.Normal.dist(0, 0.001 * d.N), field.sum()))
    mixed = pt.sqrt(1 - share) * own + pt.sqrt(share / d.scaling_factor) * field
    pm.Poisson("y", pt.exp(np.log(d.E) + base + scale * mixed), observed=d.y)


@posterior(
    "arK",
    """
    data { int K, T; vector[T] y; }
    transformed data { matrix[T - K, K] lags; for (k in 1:K) lags[:, k] = y[K + 1 - k:T - k]; }
    parameters { vector[K + 1] rho; real<lower=0> sigma; }
    model {
      rho ~ normal(0, 10);
      sigma ~ cauchy(0, 2.5);
      y[K + 1:T] ~ normal_id_glm(lags, rho[1], rho[2:], sigma);
    }
    """,
)
def autoregression(d: Data) -> None:
    rho, sigma = pm.Normal("rho", 0, 10, shape=d.K + 1), pm.HalfCauchy("sigma", 2.5)
    pm.AR("y", rho, sigma, constant=True, init_dist=pm.Normal.dist(0, 100), observed=d.y)


@posterior(
    "arma",
    """
    data { int T; vector[T] y; }
    parameters { real mu; real phi; real theta; real<lower=0> sigma; }
    model {
      vector[T] e;
      e[1] = y[1] - mu - phi * mu;
      for (t in 2:T) e[t] = y[t] - mu - phi * y[t - 1] - theta * e[t - 1];
      mu ~ normal(0, 10);
      phi ~ normal(0, 2);
      theta ~ normal(0, 2);
      sigma ~ cauchy(0, 2.5);
      e ~ normal(0, sigma);
    }
    """,
)
def arma(d: Data) -> None:
    mu, phi, theta = pm.Normal("mu", 0, 10), pm.Normal("phi", 0, 2), pm.Normal("theta", 0, 2)
    sigma, first = pm.HalfCauchy("sigma", 2.5), d.y[0] - mu - phi * mu
    rest = pytensor.scan(
        lambda now, before, error, mu, phi, theta: now - mu - phi * before - theta * error,
        sequences=[pt.as_tensor(d.y[1:]), pt.as_tensor(d.y[:-1])],
        outputs_info=[first],
        non_sequences=[mu, phi, theta],
        return_updates=False,
    )
    pm.Potential("errors", pm.logp(pm.Normal.dist(0, sigma), pt.concatenate([first[None], rest])))


@posterior(
    "low_dim_gauss_mix",
    """
    data { int N; vector[N] y; }
    parameters { ordered[2] mu; vector<lower=0>[2] sigma; real<lower=0, upper=1> theta; }
    model {
      mu ~ normal(0, 2);
      sigma ~ normal(0, 2);
      theta ~ beta(5, 5);
      for (point in y) target += log_mix(theta, normal_lpdf(point | mu[1], sigma[1]),
        normal_lpdf(point | mu[2], sigma[2]));
    }
    """,
)
def two_normals(d: Data) -> None:
    mu = pm.Normal("mu", 0, 2, shape=2, transform=ORDERED, initval=[-1, 1])
    sigma, theta = pm.HalfNormal("sigma", 2, shape=2), pm.Beta("theta", 5, 5)
    pm.NormalMixture("y", pt.stack([theta, 1 - theta]), mu, sigma, observed=d.y)


@posterior(
    "gp_pois_regr",
    """
    data { int N; array[N] real x; array[N] int k; }
    parameters { real<lower=0> rho; real<lower=0> alpha; vector[N] z; }
    model {
      rho ~ gamma(25, 4);
      alpha ~ normal(0, 2);
      z ~ std_normal();
      k ~ poisson_log(cholesky_decompose(add_diag(gp_exp_quad_cov(x, alpha, rho), 1e-10)) * z);
    }
    """,
)
def latent_gp(d: Data) -> None:
    rho, alpha = pm.Gamma("rho", 25, 4), pm.HalfNormal("alpha", 2)
    gp = pm.gp.Latent(cov_func=alpha**2 * pm.gp.cov.ExpQuad(1, rho))
    pm.Poisson("k", pt.exp(gp.prior("f", d.x[:, None].astype(float), jitter=1e-10)), observed=d.k)


@posterior(
    "diamonds",
    """
    data { int N, K; vector[N] Y; matrix[N, K] X; }
    transformed data {
      matrix[N, K - 1] C;
      for (k in 2:K) C[:, k - 1] = X[:, k] - mean(X[:, k]);
    }
    parameters { vector[K - 1] b; real Intercept; real<lower=0> sigma; }
    model {
      b ~ std_normal();
      Intercept ~ student_t(3, 8, 10);
      sigma ~ student_t(3, 0, 10);
      Y ~ normal_id_glm(C, Intercept, b, sigma);
    }
    """,
)
def diamonds(d: Data) -> None:
    centred = d.X[:, 1:] - d.X[:, 1:].mean(axis=0)
    b, intercept = pm.Normal("b", shape=d.K - 1), pm.StudentT("Intercept", nu=3, mu=8, sigma=10)
    pm.Normal("y", intercept + centred @ b, pm.HalfStudentT("sigma", nu=3, sigma=10), observed=d.Y)


@posterior(
    "three_men1",
    """
    data { int V, M, N; array[N] int w, doc; }
    parameters { array[M] simplex[2] mix; array[2] simplex[V] topic; }
    model {
      target += log(to_vector(mix[doc, 1]) .* topic[1][w] + to_vector(mix[doc, 2]) .*
        topic[2][w]);
    }
    """,
    same_space=False,
)
def topics(d: Data) -> None:
    mix, topic = pm.Dirichlet("mix", np.ones((d.M, 2))), pm.Dirichlet("topic", np.ones((2, d.V)))
    pm.Potential("words", pt.logsumexp(pt.log(mix)[d.doc - 1] + pt.log(topic).T[d.w - 1], axis=1))


@posterior(
    "bball_drive_event_1",
    """
    data { int K, N; vector[N] u, v; matrix[K, K] alpha; real tau, rho; }
    parameters { vector<lower=0, upper=1>[2] stay; ordered[2] phi; ordered[2] lambda; }
    model {
      matrix[2, N] seen;
      stay[1] ~ beta(alpha[1, 1], alpha[1, 2]);
      stay[2] ~ beta(alpha[2, 2], alpha[2, 1]);
      phi ~ normal([0, 3], 1);
      lambda ~ normal([0, 3], 1);
      for (k in 1:2) seen[k] = -0.5 * (square((u - phi[k]) / tau) + square((v - lambda[k]) /
        rho))';
      matrix[2, 2] moves = log([[stay[1], 1 - stay[1]], [1 - stay[2], stay[2]]]);
      vector[2] f = seen[:, 1];
      for (t in 2:N) f = seen[:, t] + [log_sum_exp(f + moves[:, 1]), log_sum_exp(f + moves[:,
        2])]';
      target += log_sum_exp(f);
    }
    """,
)
def hidden_markov(d: Data) -> None:
    stay = pm.Beta("stay", np.diag(d.alpha), np.diag(d.alpha[:, ::-1]))
    phi, lam = (
        pm.Normal(n, [0, 3], 1, transform=ORDERED, initval=[0, 3]) for n in ("phi", "lambda")
    )
    seen = pm.logp(pm.Normal.dist(phi, d.tau), d.u[:, None])
    seen += pm.logp(pm.Normal.dist(lam, d.rho), d.v[:, None])
    moves = pt.log(pt.stacklists([[stay[0], 1 - stay[0]], [1 - stay[1], stay[1]]]))
    forward = pytensor.scan(
        lambda now, before, moves: now + pt.logsumexp(before[:, None] + moves, axis=0),
        sequences=[seen[1:]],
        outputs_info=[seen[0]],
        non_sequences=[moves],
        return_updates=False,
    )
    pm.Potential("path", pt.logsumexp(forward[-1]))


@posterior(
    "ovarian",
    """
    data {
      int n, d;
      array[n] int y;
      matrix[n, d] x;
      real scale_icept, scale_global, nu_global, nu_local, slab_scale, slab_df;
    }
    parameters {
      real base;
      vector[d] z;
      real<lower=0> tau;
      vector<lower=0>[d] own;
      real<lower=0> slab;
    }
    model {
      real c2 = square(slab_scale) * slab;
      vector[d] l2 = square(own);
      base ~ normal(0, scale_icept);
      z ~ std_normal();
      tau ~ student_t(nu_global, 0, 2 * scale_global);
      own ~ student_t(nu_local, 0, 1);
      slab ~ inv_gamma(slab_df / 2, slab_df / 2);
      y ~ bernoulli_logit_glm(x, base, tau * z .* sqrt(c2 * l2 ./ (c2 + square(tau) * l2)));
    }
    """,
)
def horseshoe(d: Data) -> None:
    base, z = pm.Normal("base", 0, d.scale_icept), pm.Normal("z", shape=d.d)
    tau = pm.HalfStudentT("tau", nu=d.nu_global, sigma=2 * d.scale_global)
    l2 = pm.HalfStudentT("own", nu=d.nu_local, sigma=1, shape=d.d) ** 2
    c2 = d.slab_scale**2 * pm.InverseGamma("slab", d.slab_df / 2, d.slab_df / 2)
    pm.Bernoulli(
        "y", logit_p=base + d.x @ (tau * z * pt.sqrt(c2 * l2 / (c2 + tau**2 * l2))), observed=d.y
    )
