"""PyMC models: sampling them with nutpie, and integrating out effects. Needs the extra ``pymc``."""

from typing import Any

import pymc as pm
import pytensor
from pytensor.compile.mode import get_mode

from tgraph import _hooks
from tgraph._effects.draws import LaplaceCheck, check_laplace, recover_effects
from tgraph._effects.fit import Fit, fit
from tgraph._effects.split import marginalize
from tgraph._nutpie.compile import compile_model
from tgraph._nutpie.profile import profile

__all__ = [
    "Fit",
    "LaplaceCheck",
    "check_laplace",
    "compile_model",
    "fit",
    "marginalize",
    "profile",
    "recover_effects",
    "sample",
]


def sample(*args: Any, adaptation: str | None = None, **options: Any) -> Any:
    """`pm.sample` in tgraph's mode. The model may come first, and `adaptation` is nutpie's."""
    if args and isinstance(args[0], pm.Model):
        options["model"], *rest = args
        args = tuple(rest)
    if adaptation is not None:
        options["nuts"] = {"adaptation": adaptation, **options.get("nuts", {})}
    with pytensor.config.change_flags(mode=get_mode("TGRAPH")):
        return pm.sample(*args, **options)


_hooks.install()
