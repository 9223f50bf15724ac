"""The mode "TGRAPH", and its variants."""

from collections.abc import Iterable

import pytensor
from pytensor.compile.mode import Mode, predefined_modes, register_linker, register_mode
from pytensor.graph.rewriting.db import RewriteDatabaseQuery

from tgraph import _hooks, _native
from tgraph._linker import TGraphLinker
from tgraph._maker import Maker


class TGraphMode(Mode):
    """Pickled functions name this class, so it must stay where it is."""


def mode(
    *,
    include: Iterable[str] = ("fast_run",),
    exclude: Iterable[str] = (),
    cpu: str = "host",
    verify: bool = False,
    device: str = "cpu",
) -> Mode:
    """A variant of ``mode="TGRAPH"``.

    `include` and `exclude` are tags of phases, `cpu` is LLVM's name for the processor to generate
    code for, and `verify` checks the IR after every pass. With ``device="cuda"``, work that gains
    by it runs on an NVIDIA GPU.
    """
    included, excluded = (
        [tags] if isinstance(tags, str) else list(tags) for tags in (include, exclude)
    )
    linker = TGraphLinker(cpu, verify, device)
    _native.resolve_phases(linker.make_options(included, excluded))
    return TGraphMode(linker, RewriteDatabaseQuery(include=included, exclude=excluded))


def set_default(default: Mode | None = None) -> None:
    """Makes ``"TGRAPH"``, or this variant of it, the mode of functions that name none."""
    # Libraries ask for the default by both of these names.
    predefined_modes["MODE"] = predefined_modes["FAST_RUN"] = default or predefined_modes["TGRAPH"]
    pytensor.config.mode = "Mode"
    _hooks.install()


def _let_configuration_name_mode() -> None:
    flag = type(pytensor.config).mode
    check = flag.apply
    flag.apply = lambda name: name if name == "TGRAPH" else check(name)


def _let_linker_choose_maker() -> None:
    """PyTensor's own functions pass their arguments through cells that threads share."""
    original = vars(Mode)["function_maker"].fget
    Mode.function_maker = property(
        lambda mode: Maker if isinstance(mode.linker, TGraphLinker) else original(mode)
    )


register_linker("tgraph", TGraphLinker())
register_mode("TGRAPH", mode())
_let_configuration_name_mode()
_let_linker_choose_maker()
_hooks.install()
