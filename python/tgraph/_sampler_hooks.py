"""Makes `pm.sample` run nutpie on tgraph's code. PyMC has no hook for another backend.

The wrappers replace globals that `pm.sample` reads, so they serve however it was imported. Each
passes a call with any other mode straight on.
"""

import contextvars
import functools
import inspect
import warnings
from collections.abc import Callable
from types import ModuleType
from typing import Any

import pytensor
from pytensor.compile.mode import Mode, get_mode

from tgraph._after_import import after_import
from tgraph._internals import EXTERNAL_NUTS, names_used_by
from tgraph._linker import TGraphLinker

# What each function of `pymc.sampling.mcmc` must mention for the wrappers to take effect.
_EXPECTED = {
    "sample": {"NumbaLinker", EXTERNAL_NUTS, "init_traces", "resolve_backend_compile_kwargs"},
    EXTERNAL_NUTS: {"sampler", "compile_kwargs", "nuts_kwargs", "compile_pymc_model"},
}
_sampling_mode: contextvars.ContextVar[Mode | None] = contextvars.ContextVar("mode", default=None)


class NeedsPyMCSamplerError(ValueError):
    """The model is sound, but nutpie cannot sample it."""


def own_mode(mode: Any) -> Mode | None:
    found = get_mode(mode)
    return found if isinstance(getattr(found, "linker", None), TGraphLinker) else None


def _wrap(module: ModuleType, name: str, wrapper: Callable[..., Any]) -> None:
    original = getattr(module, name)
    if getattr(original, "tgraph_wrapper", None) is wrapper:
        return

    @functools.wraps(original)
    def wrapped(*args: Any, **kwargs: Any) -> Any:
        return wrapper(original, *args, **kwargs)

    vars(wrapped)["tgraph_wrapper"] = wrapper
    setattr(module, name, wrapped)


def _note_mode(resolve: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    compile_kwargs = resolve(*args, **kwargs)
    _sampling_mode.set(own_mode(compile_kwargs.get("mode")))
    return compile_kwargs


def _init_traces(init_traces: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """PyMC compiles what it records in the default mode, whatever the backend."""
    with pytensor.config.change_flags(mode=_sampling_mode.get() or pytensor.config.mode):
        return init_traces(*args, **kwargs)


def _sample_externally(sample: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    bound = inspect.signature(sample).bind(*args, **kwargs)
    options = bound.arguments
    compile_kwargs, nuts = options["compile_kwargs"], options["nuts_kwargs"]
    mode = own_mode(nuts.get("backend", compile_kwargs.get("mode")))
    if options["sampler"] != "nutpie" or mode is None or "backend" in compile_kwargs:
        return sample(*args, **kwargs)
    options["compile_kwargs"] = compile_kwargs | {"backend": mode}
    try:
        with pytensor.config.change_flags(mode=mode):
            return sample(*bound.args, **bound.kwargs)
    except NeedsPyMCSamplerError as error:
        warnings.warn(f"{error}, so PyMC's own NUTS will run instead of nutpie", stacklevel=4)
    import pymc as pm

    shared = options.keys() & inspect.signature(pm.sample).parameters.keys() - {"compile_kwargs"}
    return pm.sample(
        **{name: options[name] for name in shared}, nuts=nuts, nuts_sampler="pymc", backend=mode
    )


def _compile_for_nutpie(compile_model: Callable[..., Any], *args: Any, **options: Any) -> Any:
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


def _find_misfit(mcmc: ModuleType) -> str | None:
    for name, expected in _EXPECTED.items():
        if not hasattr(mcmc, name):
            return f"it has no {name}"
        if missing := expected - names_used_by(getattr(mcmc, name)):
            return f"its {name} does not use {', '.join(sorted(missing))}"
    missing = {name for name in _EXPECTED["sample"] if not hasattr(mcmc, name)}
    return f"it has no {', '.join(sorted(missing))}" if missing else None


def _hook_pymc(pymc: ModuleType) -> None:
    mcmc: Any = getattr(pymc.sampling, "mcmc", pymc.sampling)
    if misfit := _find_misfit(mcmc):
        warnings.warn(
            f"tgraph cannot serve nutpie from pm.sample in PyMC {pymc.__version__}, because in "
            f"pymc.sampling.mcmc {misfit}. Call tgraph.pymc.sample instead.",
            stacklevel=2,
        )
        return
    # PyMC picks nutpie only for a linker that is an instance of this.
    mcmc.NumbaLinker |= TGraphLinker
    _wrap(mcmc, "resolve_backend_compile_kwargs", _note_mode)
    _wrap(mcmc, "init_traces", _init_traces)
    _wrap(mcmc, EXTERNAL_NUTS, _sample_externally)


def install() -> None:
    """Now, or when PyMC and nutpie are imported. To do it again changes nothing."""
    after_import("pymc", _hook_pymc)
    after_import("nutpie", lambda nutpie: _wrap(nutpie, "compile_pymc_model", _compile_for_nutpie))
