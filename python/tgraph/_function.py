"""`pytensor.function` without its copy of the graph."""

import contextlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import pytensor
from pytensor.compile.executor import Function
from pytensor.compile.io import In
from pytensor.compile.maker import UnusedInputError
from pytensor.compile.mode import Mode
from pytensor.compile.sharedvalue import SharedVariable
from pytensor.graph.basic import Constant, Variable
from pytensor.graph.traversal import ancestors

from tgraph._linker import get_own_mode
from tgraph._maker import Maker, NeedsCopyError
from tgraph._requests import plain_request
from tgraph._types import is_real

type _Pairs = Mapping[Variable, Any] | Iterable[tuple[Variable, Any]]


def _pairs(pairs: _Pairs | None) -> list[tuple[Any, Any]]:
    return list(pairs.items() if isinstance(pairs, Mapping) else pairs or ())


def _read_inputs(inputs: Sequence[Variable | In], allow_downcast: bool | None) -> list[In]:
    if not isinstance(inputs, list | tuple):
        raise TypeError("The inputs must be in a list, even when there is only one.")
    specs: dict[Variable, In] = {}
    for given in inputs:
        variable = given.variable if isinstance(given, In) else given
        if not isinstance(variable, Variable) or isinstance(variable, Constant | SharedVariable):
            raise TypeError(
                f"An input must be a variable, and not constant or shared: {variable!r}"
            )
        if variable in specs:
            raise UnusedInputError(f"Variable {variable} is used twice in the inputs.")
        specs[variable] = (
            given
            if isinstance(given, In)
            else In(variable, strict=False, allow_downcast=allow_downcast)
        )
    return list(specs.values())


def _read_updates(updates: list[tuple[Any, Any]]) -> dict[Variable, Variable]:
    checked: dict[Variable, Variable] = {}
    for target, value in updates:
        if not isinstance(target, SharedVariable):
            raise TypeError(f"The target of an update must be a shared variable, not {target!r}.")
        if target in checked:
            raise ValueError(f"The shared variable {target} has two updates.")
        checked[target] = target.type.filter_variable(value, allow_convert=True)
    return checked


def _read_givens(givens: list[tuple[Any, Any]], inputs: list[In]) -> dict[Variable, Variable]:
    checked: dict[Variable, Variable] = {}
    for old, new in givens:
        if not isinstance(old, Variable):
            raise TypeError(f"The keys of `givens` must be variables, not {old!r}.")
        if any(old is spec.variable for spec in inputs):
            raise RuntimeError(f"{old} is an input, so it cannot be replaced through `givens`.")
        checked[old] = old.type.filter_variable(
            new if isinstance(new, Variable) else pytensor.shared(new)
        )
    return checked


def _are_plain(givens: list[tuple[Any, Any]], updates: list[tuple[Any, Any]]) -> bool:
    """Whether each given can simply stand for its variable, wherever the importer meets that."""
    replaced = {old for old, _ in givens}
    # Other constants may have decided a static shape or an axis.
    constants = (old for old in replaced if isinstance(old, Constant))
    if len(replaced) < len(givens) or not all(map(is_real, constants)):
        return False
    mentioned = ancestors([new for _, new in givens if isinstance(new, Variable)])
    return replaced.isdisjoint(mentioned) and replaced.isdisjoint(target for target, _ in updates)


def function(
    inputs: Sequence[Variable | In],
    outputs: Any = None,
    mode: str | Mode | None = None,
    updates: _Pairs | None = None,
    givens: _Pairs | None = None,
    no_default_updates: Any = None,
    accept_inplace: bool = False,
    name: str | None = None,
    rebuild_strict: bool = True,
    allow_input_downcast: bool | None = None,
    profile: Any = None,
    on_unused_input: str | None = None,
    trust_input: bool = False,
) -> Function:
    """As `pytensor.function` with ``mode="TGRAPH"``, but much sooner on a large graph.

    `mode` may be a variant from `tgraph.mode`.
    """
    mode = get_own_mode(mode)
    updates, givens = _pairs(updates), _pairs(givens)
    options: dict[str, Any] = {
        "name": name,
        "on_unused_input": on_unused_input,
        "trust_input": trust_input,
    }
    if profile is None:
        profile = pytensor.config.profile or pytensor.config.print_global_stats or None
    needs_copy = no_default_updates or profile or not rebuild_strict
    if plain_request(mode) and not needs_copy and _are_plain(givens, updates):
        specs = _read_inputs(inputs, allow_input_downcast)
        changes = {"updates": _read_updates(updates), "givens": _read_givens(givens, specs)}
        with contextlib.suppress(NeedsCopyError):
            return Maker(specs, outputs, mode, accept_inplace, **changes, **options).create()
    arguments = updates, givens, no_default_updates, accept_inplace
    options |= {"rebuild_strict": rebuild_strict, "allow_input_downcast": allow_input_downcast}
    return pytensor.function(inputs, outputs, mode, *arguments, profile=profile, **options)
