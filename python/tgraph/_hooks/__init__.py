"""Everything that tgraph changes in PyMC and its libraries, which have no hook for a backend.

Each change replaces a global that one of their functions reads, or a method, so it serves however
that function was imported. With any mode but tgraph's, each does what the original did.
"""

import functools
import warnings
from collections.abc import Callable
from types import ModuleType
from typing import Any

from tgraph._derivatives.functions import grad, hvp, jacobian
from tgraph._derivatives.rewrites import SEAL
from tgraph._hooks import compiling, derivatives, sampling
from tgraph._hooks.after_import import after_import
from tgraph._hooks.derivatives import View, in_given_mode, when_own
from tgraph._internals import EXTERNAL_NUTS, EXTRAS_COMPILE_FOR_SCIPY, SAMPLE_RETURN
from tgraph._linker import TGraphLinker
from tgraph._solvers.rejection import reject_failures

# Takes the original, and then its arguments.
type _Wrapper = Callable[..., Any]

_WITH_OWN_GRAD = View(grad=grad)
_WITH_OWN_GRADIENT = View(gradient=View(grad=grad, jacobian=jacobian, hessian_vector_product=hvp))
_UNREWRITTEN = when_own(derivatives.leave_unrewritten)

# For each module, the names in it, and what each is wrapped in or seen through.
_CHANGES: dict[str, dict[str, _Wrapper | View]] = {
    "pymc.model.core": {
        "pytensor": _WITH_OWN_GRAD,
        "rewrite_pregrad": _UNREWRITTEN,
        "gradient": when_own(derivatives.join_gradients),
        "hessian": when_own(derivatives.join_hessians),
        "BaseModel.logp": when_own(reject_failures),
        "BaseModel.compile_logp": in_given_mode,
        "BaseModel.compile_dlogp": in_given_mode,
        "BaseModel.compile_d2logp": in_given_mode,
        "BaseModel.eval_rv_shapes": when_own(compiling.without_cxx),
        "ValueGradFunction.__init__": in_given_mode,
        "FrozenModel.dlogp": when_own(derivatives.cache_apart),
        "FrozenModel.d2logp": when_own(derivatives.cache_apart),
    },
    "pymc.initial_point": {"compile": when_own(compiling.compile_initial_point)},
    "pymc.pytensorf": {"grad": when_own(derivatives.grad_instead)},
    "pymc.smc.kernels": {"SMC_KERNEL.initialize_population": compiling.in_mode_of_kernel},
    # PyMC 6.3 has no such module, and its find_MAP calls compile_dlogp.
    "pymc.tuning.scipy_interface": {
        "pytensor": _WITH_OWN_GRADIENT,
        "rewrite_pregrad": _UNREWRITTEN,
    },
    "pymc.variational.opvi": {"ObjectiveFunction.step_function": in_given_mode},
    "pymc.variational.stein": {"pt": _WITH_OWN_GRAD},
    "pymc.variational.updates": {"pytensor": _WITH_OWN_GRAD},
    "pymc_extras.inference.advi.compile": {"pt": _WITH_OWN_GRAD, "rewrite_pregrad": _UNREWRITTEN},
    "pymc_extras.inference.advi.training": {"compile_svi_step_fn": in_given_mode},
    "pymc_extras.inference.laplace_approx.scipy_interface": {
        "pytensor": _WITH_OWN_GRADIENT,
        EXTRAS_COMPILE_FOR_SCIPY: in_given_mode,
    },
    "pymc_extras.inference.pathfinder.single_path": {
        "get_neg_logp_dlogp_of_ravel_inputs": in_given_mode
    },
    "nutpie": {"compile_pymc_model": sampling.compile_for_nutpie},
}
# For pymc.sampling.mcmc.
_SAMPLING_CHANGES: dict[str, _Wrapper | View] = {
    "resolve_backend_compile_kwargs": sampling.note_mode,
    "assign_step_methods": sampling.assign_step_methods,
    "tg": View(grad=sampling.try_gradient),
    "init_nuts": in_given_mode,
    "init_traces": sampling.in_sampling_mode,
    "make_initial_point_fns_per_chain": sampling.in_sampling_mode,
    EXTERNAL_NUTS: sampling.sample_externally,
    SAMPLE_RETURN: sampling.reporting_failures,
}


def _wrap(original: Callable[..., Any], wrapper: _Wrapper) -> Callable[..., Any]:
    @functools.wraps(original, updated=() if isinstance(original, type) else ("__dict__",))
    def wrapped(*args: Any, **kwargs: Any) -> Any:
        return wrapper(original, *args, **kwargs)

    vars(wrapped)["tgraph_change"] = wrapper
    return wrapped


def _apply(changes: dict[str, _Wrapper | View], module: ModuleType) -> None:
    for path, change in changes.items():
        class_name, _, name = path.rpartition(".")
        owner = getattr(module, class_name, None) if class_name else module
        if (original := getattr(owner, name, None)) is None:
            warnings.warn(
                f"{module.__name__} has no {path} in this version, so some of its derivatives may "
                "be made by PyTensor and not by tgraph.",
                stacklevel=2,
            )
        elif vars(original).get("tgraph_change") is not change:
            changed = change.of(original) if isinstance(change, View) else _wrap(original, change)
            setattr(owner, name, changed)


def _change_pymc(pymc: ModuleType) -> None:
    # PyMC collected PyTensor's rewrites when it was imported, which may be before tgraph was.
    rewrites = pymc.logprob.rewriting.logprob_rewrites_db
    if SEAL.name not in rewrites:
        rewrites.register(SEAL.name, SEAL, "basic", position=-1)
    starting = pymc.tuning.starting
    if hasattr(starting, "scipy_optimize_funcs_from_loss"):
        _apply({"scipy_optimize_funcs_from_loss": in_given_mode}, starting)

    mcmc: Any = getattr(pymc.sampling, "mcmc", pymc.sampling)
    if misfit := sampling.find_misfit(mcmc):
        warnings.warn(
            f"tgraph cannot serve nutpie from pm.sample in PyMC {pymc.__version__}, because in "
            f"pymc.sampling.mcmc {misfit}. "
            "Call nutpie.sample(tgraph.pymc.compile_model(model)) instead.",
            stacklevel=2,
        )
        return
    # PyMC picks nutpie only for a linker that is an instance of this.
    mcmc.NumbaLinker |= TGraphLinker
    _apply(_SAMPLING_CHANGES, mcmc)


def install() -> None:
    """Now, or when each module is imported. To do it again changes nothing."""
    after_import("pymc", _change_pymc)
    for name, changes in _CHANGES.items():
        after_import(name, functools.partial(_apply, changes))
