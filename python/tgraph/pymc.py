"""Sampling PyMC models with nutpie on tgraph's code. Needs the extra ``pymc``."""

import inspect
import time
import warnings
from collections.abc import Mapping
from typing import Any

import nutpie
import pymc as pm
import pytensor
from pymc.backends.arviz import patch_nutpie_idata
from pymc.stats.convergence import log_warnings, run_convergence_checks
from pymc.util import get_random_generator
from pytensor.compile.mode import get_mode
from pytensor.gradient import NullTypeGradError

from tgraph import _hooks
from tgraph._hooks.sampling import NeedsPyMCSamplerError
from tgraph._nutpie_model import compile_model

__all__ = ["compile_model", "sample"]

# Options of pm.sample that nutpie serves only at these values.
_NEUTRAL: dict[str, list[Any]] = {
    "step": [None],
    "trace": [None],
    "callback": [None],
    "init": ["auto"],
    "return_inferencedata": [True],
    "nuts_sampler": [None, "nutpie"],
}
# Options that only PyMC's own samplers read. With nutpie, pm.sample ignores them too.
_IGNORED = (
    "blas_cores", "jitter_max_retries", "keep_warning_stat", "mp_ctx", "n_init",
    "progressbar_theme",
)  # fmt: skip
_NUTPIE_NAMES = {
    "initvals": "initial_points",
    "max_treedepth": "maxdepth",
    "progressbar": "progress_bar",
    "random_seed": "seed",
}


def _rename(options: Mapping[str, Any], names: Mapping[str, str]) -> dict[str, Any]:
    for old, new in names.items():
        if old in options and new in options:
            raise TypeError(f"give {old} or {new}, not both")
    return {names.get(name, name): value for name, value in options.items()}


def _suits_nutpie(model: pm.Model, options: Mapping[str, Any]) -> bool:
    return (
        all(options.get(name, values[0]) in values for name, values in _NEUTRAL.items())
        and isinstance(options.get("initvals") or {}, Mapping)
        and not model.discrete_value_vars
    )


def _sample_with_pymc(model: pm.Model, options: Mapping[str, Any]) -> Any:
    options = _rename(options, {new: old for old, new in _NUTPIE_NAMES.items()})
    if "save_warmup" in options:
        options["discard_tuned_samples"] = not options.pop("save_warmup")
    options["nuts_sampler"] = options.get("nuts_sampler") or "pymc"
    return pm.sample(model=model, **options)


def _translate(options: Mapping[str, Any]) -> dict[str, Any]:
    """The same request, in the words of `compile_model` and `nutpie.sample`."""
    flat = {name: value for name, value in options.items() if name not in (*_NEUTRAL, *_IGNORED)}
    for group in "nuts", "nuts_sampler_kwargs", "compile_kwargs":
        flat |= flat.pop(group, None) or {}
    if flat.get("random_seed") is not None:
        # As pm.sample derives it, so that both give the same draws.
        [stream] = get_random_generator(flat["random_seed"]).spawn(1)
        flat["random_seed"] = int(stream.integers(2**30))
    if "discard_tuned_samples" in flat:
        flat["save_warmup"] = not flat.pop("discard_tuned_samples")
    if flat.get("tune") == 0:
        flat["tune"] = 1  # nutpie panics at 0.
    flat = _rename(flat, _NUTPIE_NAMES)
    flat["progress_bar"] = bool(flat.get("progress_bar", True)) and not flat.get("quiet")
    return flat


def _sample_with_nutpie(model: pm.Model, options: dict[str, Any]) -> Any:
    checks = options.pop("compute_convergence_checks", True) & (not options.pop("quiet", False))
    extras = dict(options.pop("idata_kwargs", None) or {})
    options.setdefault("store_unconstrained", extras.pop("include_transformed", False))
    likelihoods = extras.pop("log_likelihood", False)
    if extras:
        warnings.warn(f"nutpie ignores these idata_kwargs: {sorted(extras)}", stacklevel=3)
    names = inspect.signature(compile_model).parameters.keys() & options.keys()
    own = {name: options.pop(name) for name in names}
    compiled = compile_model(model, mode=get_mode(None), **own)

    start = time.perf_counter()
    trace = nutpie.sample(compiled, **options)
    if not options.get("blocking", True) or options.get("return_raw_trace"):
        return trace
    patch_nutpie_idata(trace, model, sampling_time=time.perf_counter() - start)
    if likelihoods:
        wanted = None if likelihoods is True else likelihoods
        pm.compute_log_likelihood(trace, var_names=wanted, model=model, progressbar=False)
    if checks:
        log_warnings(run_convergence_checks(trace, model))
    return trace


def sample(model_or_draws: Any = None, /, *, model: pm.Model | None = None, **options: Any) -> Any:
    """As `pm.sample`, compiled by tgraph. Also takes the options of `nutpie.sample` and
    `compile_model`, and keeps nutpie's defaults. What nutpie cannot do goes to PyMC's samplers.
    """
    if hasattr(model_or_draws, "__index__"):
        options = dict(draws=model_or_draws, **options)
    elif model_or_draws is not None:
        model = model_or_draws
    model = pm.modelcontext(model)
    options["compile_kwargs"] = dict(options.get("compile_kwargs") or {})
    modes = [options.pop("mode", None), options.pop("backend", None)]
    modes.append(options["compile_kwargs"].pop("mode", None))
    with pytensor.config.change_flags(mode=get_mode(next(filter(None, modes), "TGRAPH"))):
        if _suits_nutpie(model, options):
            try:
                return _sample_with_nutpie(model, _translate(options))
            except NeedsPyMCSamplerError as error:
                warnings.warn(
                    f"{error}, so PyMC's own NUTS will run instead of nutpie", stacklevel=2
                )
                options["nuts_sampler"] = "pymc"
            except NullTypeGradError:
                # PyMC gives another step method to each variable that has no gradient.
                if options.get("nuts_sampler"):
                    raise
        return _sample_with_pymc(model, options)


_hooks.install()
