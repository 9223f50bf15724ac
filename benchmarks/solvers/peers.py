"""The problems in Stan, JAX and CasADi. Each maker gives a function for a value and a gradient."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np
from problems import CONTACTS, NOISE, SPREAD, Integral, Ode, Root, density

Density = Callable[[np.ndarray], tuple[Any, Any]]


def with_stanli(problem: Any, rtol: float, atol: float, method: str) -> Density:
    import stanli

    data = {"typical": problem.typical, "seen_data": problem.data}
    declared = f"vector[{len(problem.typical)}] typical;"
    if isinstance(problem, Ode):
        (subjects, periods, times), states, count = (
            problem.times.shape,
            problem.states,
            len(problem.typical),
        )
        formal, actual = (
            (", matrix contacts", ", contacts") if "contacts" in problem.stan_slope else ("", "")
        )
        functions = f"""vector slope(real t, vector y, vector p{formal}) {{
          vector[{states}] d; {problem.stan_slope} return d; }}"""
        data |= {"times": problem.times, "doses": problem.doses, "contacts": CONTACTS}
        data["seen"] = np.add(problem.seen, 1)
        declared += f"""array[{subjects}, {periods}, {times}] real times;
          array[{subjects}, {periods}] real doses;
          array[{subjects}, {periods}, {times}] vector[{len(problem.seen)}] seen_data;
          array[{len(problem.seen)}] int seen; matrix[12, 12] contacts;"""
        own = f"""for (k in 1:{problem.varying})
          p[k] *= exp({SPREAD} * x[{count} + (s - 1) * {problem.varying} + k]);"""
        call = f"ode_{method}_tol(slope, y, 0, times[s, j], {rtol}, {atol}, 100000, p{actual})"
        if method == "adjoint":
            each = f"rep_vector({atol}, {states})"
            call = f"""ode_adjoint_tol_ctl(slope, y, 0, times[s, j],
              {rtol}, {each}, {rtol}, {each}, {rtol}, {atol},
              100000, 150, 1, {1 + problem.stiff}, {1 + problem.stiff}, p{actual})"""
        body = f"""for (s in 1:{subjects}) {{
            vector[{count}] p = typical .* exp(x[1:{count}]); {own if problem.varying else ""}
            vector[{states}] y = {problem.stan_start};
            for (j in 1:{periods}) {{
              y[1] += doses[s, j];
              array[{times}] vector[{states}] path = {call};
              for (k in 1:{times})
                target += -0.5 * dot_self((log(path[k][seen]) - seen_data[s, j, k]) / {NOISE});
              y = path[{times}]; }} }}"""
    elif isinstance(problem, Root):
        rows = len(problem.conditions)
        functions = (
            f"vector residual(vector u, vector p, vector total) {{ {problem.stan_residual} }}"
        )
        data |= {
            "conditions": problem.conditions,
            "guesses": np.array([*map(problem.guess, problem.conditions)]),
        }
        declared += f"""vector[{rows}] seen_data; array[{rows}] vector[2] conditions;
          array[{rows}] vector[3] guesses;"""
        body = f"""vector[{problem.size}] p = typical .* exp(x);
          for (k in 1:{rows}) {{
            vector[3] u = solve_{method}_tol(residual, guesses[k],
              {rtol}, {rtol}, 200, p, conditions[k]);
            target += -0.5 * square((u[3] - seen_data[k]) / {NOISE}); }}"""
    else:
        rows = len(problem.limits)
        functions = f"""real integrand(real z, real zc, array[] real p,
            array[] real xr, array[] int xi) {{
          {problem.stan_integrand} }}"""
        data |= {"limits": problem.limits, "xr": np.zeros(1), "xi": np.zeros(1, int)}
        declared += (
            f"vector[{rows}] seen_data; vector[{rows}] limits; array[1] real xr; array[1] int xi;"
        )
        body = f"""array[{problem.size}] real p = to_array_1d(typical .* exp(x));
          for (k in 1:{rows}) target += -0.5 * square(
            (log(integrate_1d(integrand, 0, limits[k], p, xr, xi, {rtol}))
              - seen_data[k]) / {NOISE});"""
    code = f"""functions {{ {functions} }} data {{ {declared} }}
      parameters {{ vector[{problem.size}] x; }}
      model {{ {body} target += -0.5 * dot_self(x); }}"""
    return stanli.Model(
        stan_code=code, data=json.dumps({k: v.tolist() for k, v in data.items()})
    ).log_prob_grad


def with_jax(problem: Any, rtol: float, atol: float, method: str) -> Density:
    import jax
    import jax.numpy as jnp

    jax.config.update("jax_enable_x64", True)

    def ode(x: Any) -> Any:
        import diffrax

        term = diffrax.ODETerm(lambda _t, y, p: jnp.hstack(problem.slope(y, p)))
        solver, most = (diffrax.Kvaerno5(), 8192) if problem.stiff else (diffrax.Tsit5(), 256)
        # A checkpoint at every step, so that nothing is computed twice.
        adjoint = (
            diffrax.ForwardMode()
            if method == "forward"
            else diffrax.RecursiveCheckpointAdjoint(most)
        )
        options = {
            "stepsize_controller": diffrax.PIDController(rtol, atol),
            "adjoint": adjoint,
            "throw": False,
        }

        def subject(p: Any, times: Any, doses: Any) -> Any:
            def period(y: Any, row: Any) -> Any:
                y, saved = y.at[0].add(row[1]), diffrax.SaveAt(ts=row[0])
                solution = diffrax.diffeqsolve(
                    term,
                    solver,
                    0.0,
                    row[0][-1],
                    None,
                    y,
                    p,
                    saveat=saved,
                    max_steps=most,
                    **options,
                )
                return solution.ys[-1], solution.ys

            return jax.lax.scan(period, jnp.hstack(problem.start(p)), (times, doses))[1]

        rows = problem.parameters(jnp, x), jnp.asarray(problem.times), jnp.asarray(problem.doses)
        paths = (
            jax.vmap(subject)(*rows)
            if len(problem.times) > 1
            else subject(*(r[0] for r in rows))[None]
        )
        return jnp.log(paths[..., np.array(problem.seen)])

    def root(x: Any) -> Any:
        import optimistix

        def solve(guess: Any, row: Any) -> Any:
            def residual(u: Any, p: Any) -> Any:
                return jnp.stack(problem.residual(jnp, u, p, row))

            p = problem.typical * jnp.exp(x)
            return optimistix.root_find(
                residual, optimistix.Newton(rtol, rtol), guess, p, throw=False
            ).value[-1]

        return jax.vmap(solve)(
            np.array([*map(problem.guess, problem.conditions)]), problem.conditions
        )

    def integral(x: Any) -> Any:
        import quadax

        def area(limit: Any) -> Any:
            p, span = problem.typical * jnp.exp(x), jnp.array([0, limit])
            return quadax.quadgk(
                lambda t, p: problem.integrand(jnp, t, p), span, (p,), epsabs=atol, epsrel=rtol
            )[0]

        return jnp.log(jax.vmap(area)(problem.limits))

    predict, data = {Ode: ode, Root: root, Integral: integral}[type(problem)], problem.data

    def value(x: Any) -> Any:
        return density(jnp, x, predict(x), data)

    def forward(x: Any) -> Any:
        return jax.jacfwd(lambda x: (value(x),) * 2, has_aux=True)(x)[::-1]

    compiled = jax.jit(forward if method == "forward" else jax.value_and_grad(value))
    return lambda x: jax.block_until_ready(compiled(x))


def with_casadi(problem: Any, rtol: float, atol: float, method: str) -> Density:
    import casadi as ca

    count, x = len(problem.typical), ca.MX.sym("x", problem.size)
    p, common = ca.SX.sym("p", count), problem.typical * ca.exp(x[:count])
    if isinstance(problem, Ode):
        y = ca.SX.sym("y", problem.states)
        system = {"x": y, "p": p, "ode": ca.vertcat(*problem.slope(y, p))}
        options = {
            "reltol": rtol,
            "abstol": atol,
            "enable_reverse": method == "reverse",
            "max_num_steps": 10**6,
        }
        if not problem.stiff:
            options |= {
                "linear_multistep_method": "adams",
                "nonlinear_solver_iteration": "functional",
            }
        parts = []
        for s, periods in enumerate(problem.times):
            own = (
                x[count + s * problem.varying : count + (s + 1) * problem.varying]
                if problem.varying
                else ca.MX(0, 1)
            )
            values = common * ca.exp(SPREAD * ca.vertcat(own, np.zeros(count - problem.varying)))
            state = ca.vertcat(*problem.start(values))
            for times, dose in zip(periods, problem.doses[s], strict=True):
                solver = ca.integrator("solver", "cvodes", system, 0, list(times), options)
                path = solver(x0=state + dose * np.eye(problem.states)[0], p=values)["xf"]
                parts.append(ca.vec(ca.log(path[problem.seen, :])))
                state = path[:, -1]
        predicted = ca.vertcat(*parts)
    elif isinstance(problem, Root):
        u, row = ca.SX.sym("u", 3), ca.SX.sym("row", 2)
        residual = ca.Function(
            "residual", [u, ca.vertcat(p, row)], [ca.vertcat(*problem.residual(ca, u, p, row))]
        )
        solver = ca.rootfinder("solver", "fast_newton", residual, {"abstol": rtol})
        predicted = ca.vertcat(
            *(solver(problem.guess(r), ca.vertcat(common, r))[-1] for r in problem.conditions)
        )
    else:
        raise NotImplementedError("CasADi has no quadrature")
    value = -0.5 * ca.sumsqr((predicted - problem.data.ravel()) / NOISE) - 0.5 * ca.sumsqr(x)
    slope = (
        ca.gradient(value, x)
        if method == "reverse"
        else ca.jtimes(value, x, ca.DM.eye(problem.size)).T
    )
    function = ca.Function("density", [x], [value, ca.densify(slope)])
    (buffer, run), arrays = (
        function.buffer(),
        [np.zeros(n) for n in (problem.size, 1, problem.size)],
    )
    buffer.set_arg(0, memoryview(arrays[0]))
    buffer.set_res(0, memoryview(arrays[1]))
    buffer.set_res(1, memoryview(arrays[2]))

    def call(point: np.ndarray, _keep: Any = (function, buffer)) -> tuple[Any, Any]:
        arrays[0][:] = point
        run()
        return arrays[1][0], arrays[2]

    return call
