"""What a process needs once it compiles for a GPU."""

import functools
import importlib.util
import os
from pathlib import Path
from typing import Any

import numpy as np
from pytensor.compile.executor import Function
from pytensor.graph.basic import Variable

from tgraph import _native
from tgraph._types import is_array


def _add_wheels() -> None:
    spec = importlib.util.find_spec("nvidia")
    for root in (spec and spec.submodule_search_locations) or ():
        for folder in sorted(Path(root).glob("*/")):
            _native.add_cuda_folder(os.fsencode(folder))


def _guard_resident_arrays() -> None:
    """Another backend may write to a read-only array, and the GPU's copy would then be stale."""
    call = Function.__call__

    @functools.wraps(call)
    def call_on_copies(self: Function, /, *args: Any, **kwargs: Any) -> Any:
        if not isinstance(self.vm, _native.Callable):
            for spec, container in zip(self.maker.inputs, self.input_storage, strict=True):
                held = container.storage[0]
                if spec.mutable and isinstance(getattr(held, "base", None), _native.Resident):
                    container.storage[0] = held.copy()
        return call(self, *args, **kwargs)

    Function.__call__ = call_on_copies


@functools.cache
def prepare() -> None:
    _add_wheels()
    _guard_resident_arrays()


def hide_from_filter(argument: Any, variable: Variable | None) -> Any:
    """PyTensor would copy an array on the GPU to the host, in order to check it."""
    if variable is None or not is_array(variable) or not _native.is_device_array(argument):
        return argument
    return _native.stand_in(argument, np.dtype(variable.type.dtype))
