"""Makes `pm.sample` choose its sampler by tgraph's gradients, and run nutpie on tgraph's code."""

import contextvars
import inspect
import warnings
from collections.abc import Callable
from types import ModuleType
from typing import Any

import pytensor
from pytensor.compile.mode import Mode
from pytensor.gradient import NullTypeGradError
from pytensor.graph.basic import Variable
from pytensor.graph.null_type import null_type

from tgraph._derivatives.availability import find_inputs_without_gradient
from tgraph._hooks.derivatives import building_for, own_mode
from tgraph._internals import EXTERNAL_NUTS, names_used_by
from tgraph._solvers.rejection import take_failure_count

# What each function of `pymc.sampling.mcmc` must mention for the wrappers to take effect.
_EXPECTED = {
    "sample": {
        "NumbaLinker", EXTERNAL_NUTS, "assign_step_methods", "init_nuts", "init_traces",
        "resolve_backend_compile_kwargs",
    },
    "assign_step_methods": {"tg", "grad"},
    EXTERNAL_NUTS: {"sampler", "compile_kwargs", "nuts_kwargs", "compile_pymc_model"},
}  # fmt: skip
_sampling_mode: contextvars.ContextVar[Mode | None] = contextvars.ContextVar("mode", default=None)
# The one that `pm.sample` was given, until it has chosen its step methods.
_mode_to_assign_for: contextvars.ContextVar[Any] = contextvars.ContextVar("given", default=None)


class NeedsPyMCSamplerError(ValueError):
    """The model is sound, but nutpie cannot sample it."""


def note_mode(resolve: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    compile_kwargs = resolve(*args, **kwargs)
    mode = compile_kwargs.get("mode")
    _sampling_mode.set(own_mode(mode))
    _mode_to_assign_for.set(mode)
    take_failure_count()
    return compile_kwargs


def assign_step_methods(assign: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    mode = _mode_to_assign_for.get()
    _mode_to_assign_for.set(None)
    with building_for(mode):
        return assign(*args, **kwargs)


def try_gradient(cost: Variable, wrt: Any, null_gradients: str = "raise") -> Any:
    """For `pt.grad`, where PyMC looks only at whether there is one. It may ask once a variable."""
    if not hasattr(cost.tag, "tgraph_without_gradient"):
        cost.tag.tgraph_without_gradient = find_inputs_without_gradient(cost)
    lacking = cost.tag.tgraph_without_gradient
    variables = wrt if isinstance(wrt, list) else [wrt]
    if null_gradients == "raise" and not lacking.isdisjoint(variables):
        raise NullTypeGradError(f"the log density has no gradient in {wrt}")
    return [null_type() if variable in lacking else variable.type() for variable in variables]


def in_sampling_mode(initialise: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """PyMC does not pass the backend on to what finds its starts, or records its draws."""
    with pytensor.config.change_flags(mode=_sampling_mode.get() or pytensor.config.mode):
        return initialise(*args, **kwargs)


def reporting_failures(finish: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    trace = finish(*args, **kwargs)
    if count := take_failure_count():
        warnings.warn(
            f"A solver failed at {count} of the points that were tried, and those were rejected. "
            "If any came after tuning, the posterior may be cut off there. Try a larger max_steps, "
            "or priors that keep the solution finite.",
            RuntimeWarning,
            stacklevel=4,
        )
    return trace


def sample_externally(sample: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    bound = inspect.signature(sample).bind(*args, **kwargs)
    options = bound.arguments
    compile_kwargs, nuts = options["compile_kwargs"], options["nuts_kwargs"]
    mode = own_mode(nuts.get("backend", compile_kwargs.get("mode")))
    if options["sampler"] != "nutpie" or mode is None or "backend" in compile_kwargs:
        return sample(*args, **kwargs)
    options["compile_kwargs"] = compile_kwargs | {"backend": mode}
    try:
        with pytensor.config.change_flags(mode=mode):
            return reporting_failures(sample, *bound.args, **bound.kwargs)
    except NeedsPyMCSamplerError as error:
        warnings.warn(f"{error}, so PyMC's own NUTS will run instead of nutpie", stacklevel=4)
    import pymc as pm

    shared = options.keys() & inspect.signature(pm.sample).parameters.keys() - {"compile_kwargs"}
    return pm.sample(
        **{name: options[name] for name in shared}, nuts=nuts, nuts_sampler="pymc", backend=mode
    )


def compile_for_nutpie(compile_model: Callable[..., Any], *args: Any, **options: Any) -> Any:
    backend = options.get("backend")
    is_peer = isinstance(backend, str) and backend.lower() != "tgraph"
    if is_peer or (mode := own_mode(backend)) is None:
        return compile_model(*args, **options)
    from tgraph import pymc

    own = {name: value for name, value in options.items() if name != "backend"}
    if own.get("gradient_backend") in (None, "pytensor"):
        own.pop("gradient_backend", None)
    # With no backend named, an option of Numba's asks for Numba.
    if backend is None and own.keys() - inspect.signature(pymc.compile_model).parameters.keys():
        return compile_model(*args, **options)
    return pymc.compile_model(*args, mode=mode, **own)


def find_misfit(mcmc: ModuleType) -> str | None:
    for name, expected in _EXPECTED.items():
        if not hasattr(mcmc, name):
            return f"it has no {name}"
        if missing := expected - names_used_by(getattr(mcmc, name)):
            return f"its {name} does not use {', '.join(sorted(missing))}"
    missing = {name for name in _EXPECTED["sample"] if not hasattr(mcmc, name)}
    return f"it has no {', '.join(sorted(missing))}" if missing else None
