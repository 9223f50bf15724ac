"""Sampling PyMC models with nutpie on tgraph's code. Needs the extra ``pymc``."""

from typing import Any

import pymc as pm
import pytensor
from pytensor.compile.mode import get_mode

from tgraph import _hooks
from tgraph._nutpie.compile import compile_model

__all__ = ["compile_model", "sample"]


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
