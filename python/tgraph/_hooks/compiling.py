"""Keeps what PyMC compiles for itself on tgraph's code."""

import warnings
from collections.abc import Callable
from typing import Any

import pytensor
from pytensor.compile.mode import get_mode

from tgraph._fallback import PythonFallbackWarning
from tgraph._hooks.derivatives import building_for, own_mode


def compile_initial_point(compile_: Callable[..., Any], *args: Any, **options: Any) -> Any:
    """PyMC's choice of mode would run a C++ compiler for a Scan."""
    # A support point or a prior draw in Python costs nothing that matters.
    with warnings.catch_warnings(action="ignore", category=PythonFallbackWarning):
        return compile_(*args, **options | {"mode": get_mode("TGRAPH")})


def without_cxx(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    """PyTensor would run a C++ compiler to fold constants."""
    with pytensor.config.change_flags(cxx=""):
        return original(*args, **kwargs)


def in_mode_of_kernel(initialise: Callable[..., Any], kernel: Any) -> Any:
    """A worker of SMC's is a new process, which has not called `set_default`."""
    with building_for(own_mode(kernel.prior_logp_func.maker.mode)):
        return initialise(kernel)
