"""The functions that tgraph's modes give."""

import collections
import inspect
import itertools
import keyword
import threading
from typing import Any

import numpy as np
from pytensor.compile import executor

from tgraph import _native
from tgraph._cuda import hide_from_filter
from tgraph._pickling import reduce_function


def _align(argument: Any) -> Any:
    """PyTensor refuses an array that is not aligned, as those that dask has sent may be."""
    is_misaligned = isinstance(argument, np.ndarray) and not argument.flags.aligned
    return argument.copy() if is_misaligned else argument


def _make_name(position: int, taken: list[str | None]) -> str:
    name = f"x{position}"
    while name in taken:
        name += "_"
    return name


class CompiledFunction(executor.Function):
    """Pickled functions name this class, here or in `_maker`, so it must stay in both."""

    __call__ = _native.call_function

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._cells_lock = threading.RLock()
        explicit = [spec for spec in self.maker.inputs if not spec.implicit]
        is_plain = all(
            spec.value is None and spec.update is None and not spec.strict and spec is position
            for spec, position in zip(explicit, self.maker.inputs, strict=False)
        )
        uses = collections.Counter(spec.name for spec in self.maker.inputs)
        self._name_arguments([s.name if uses[s.name] == 1 else None for s in explicit], is_plain)

    def _name_arguments(self, names: list[str | None], is_plain: bool) -> None:
        self.vm.names, self.vm.plain_arguments = names, len(names) if is_plain else -1
        self.vm.name_arguments(names)

    @property
    def _parameters(self) -> dict[str, None]:
        """Where iminuit looks first, and takes any text for a name."""
        names = self.vm.names
        return {name or _make_name(k, names): None for k, name in enumerate(names)}

    @property
    def __signature__(self) -> inspect.Signature:
        names = self.vm.names
        are_usable = [bool(n) and n.isidentifier() and not keyword.iskeyword(n) for n in names]
        last_unusable = max((k for k, is_so in enumerate(are_usable) if not is_so), default=-1)
        return inspect.Signature(
            [
                inspect.Parameter(
                    name if are_usable[k] else _make_name(k, names),
                    inspect.Parameter.POSITIONAL_OR_KEYWORD
                    if k > last_unusable
                    else inspect.Parameter.POSITIONAL_ONLY,
                )
                for k, name in enumerate(names)
            ]
        )

    def _call_in_python(self, /, *args: Any, **kwargs: Any) -> Any:
        if self.vm.uses_device:
            variables = {spec.name: spec.variable for spec in self.maker.inputs}
            kwargs = {k: hide_from_filter(value, variables.get(k)) for k, value in kwargs.items()}
            in_order = itertools.chain(
                (spec.variable for spec in self.maker.inputs), itertools.repeat(None)
            )
            args = tuple(map(hide_from_filter, args, in_order))
        named = {name: _align(value) for name, value in kwargs.items()}
        # PyTensor passes arguments through cells that every caller shares.
        with self._cells_lock:
            return executor.Function.__call__(self, *map(_align, args), **named)

    def copy(self, *args: Any, **kwargs: Any) -> Any:
        with self.vm.constants.restored():
            return super().copy(*args, **kwargs)

    def __reduce__(self) -> Any:
        # That module derives a class from this one.
        from tgraph._packed import reduce_packed

        return reduce_packed(self) or reduce_function(self)
