"""Compile PyTensor graphs to native code through MLIR.

Importing this package registers ``mode="TGRAPH"``.
"""

import importlib
from types import ModuleType

from tgraph._derivatives.functions import grad, hessian, hvp, jacobian, jvp, vjp
from tgraph._derivatives.vectorize import vectorize
from tgraph._errors import SolverError
from tgraph._expansions import expands
from tgraph._fallback import PythonFallbackWarning
from tgraph._function import function
from tgraph._inspect import explain, to_dot, to_mlir
from tgraph._library import compile_library
from tgraph._mode import mode, set_default
from tgraph._mrg import MRG31k3p
from tgraph._profile import Profile, ProfilePart
from tgraph._report import Explanation, PhaseReport
from tgraph._solvers.functions import integrate, solve_ode
from tgraph._solvers.laplace import laplace

__all__ = [
    "Explanation",
    "MRG31k3p",
    "PhaseReport",
    "Profile",
    "ProfilePart",
    "PythonFallbackWarning",
    "SolverError",
    "compile_library",
    "expands",
    "explain",
    "function",
    "grad",
    "hessian",
    "hvp",
    "integrate",
    "jacobian",
    "jvp",
    "laplace",
    "mode",
    "set_default",
    "solve_ode",
    "to_dot",
    "to_mlir",
    "vectorize",
    "vjp",
]


def __getattr__(name: str) -> ModuleType:
    # PyMC is optional, and both are slow to import.
    if name in ("pymc", "sparse"):
        return importlib.import_module(f"tgraph.{name}")
    raise AttributeError(f"module 'tgraph' has no attribute {name!r}")
