"""A large function's pickle, which runs its code and leaves its graph packed until that is needed.

Pickles name `load_packed` and `_outside`, so both must stay where they are.
"""

import dataclasses
import io
import pickle
import threading
from types import FunctionType, ModuleType
from typing import Any

from pytensor import config
from pytensor.compile.executor import Function
from pytensor.link.basic import Container

from tgraph import _native
from tgraph._calling import CompiledFunction
from tgraph._compile import bind, building_nodes
from tgraph._internals import reduce_plain_function
from tgraph._pickling import Format, end_load, list_graph, load_function
from tgraph._report import Explanation, PhaseReport

# A smaller graph opens in a few milliseconds.
_MIN_OPS = 500
# The constants are stored with both the code and the graph.
_MAX_BYTES_PER_OP = 1000


def _outside(position: int) -> Any:
    """Stands for an object that the outer pickle holds. `_GraphUnpickler` has the real one."""
    raise pickle.UnpicklingError("a packed graph opens only with its function")


class _GraphPickler(pickle.Pickler):
    """Leaves outside what the function may share with the rest of the pickle, and all that only
    the outer pickler may know how to write, as cloudpickle does with local classes."""

    def __init__(self, file: io.BytesIO, inputs: list[Any]) -> None:
        super().__init__(file)
        self.outside: list[Any] = []
        self._inputs = set(map(id, inputs))

    def reducer_override(self, value: Any) -> Any:
        is_code = isinstance(value, type | FunctionType | ModuleType) and value is not _outside
        if not (is_code or isinstance(value, Container) or id(value) in self._inputs):
            return NotImplemented
        self.outside.append(value)
        return _outside, (len(self.outside) - 1,)


class _GraphUnpickler(pickle.Unpickler):
    def __init__(self, graph: bytes, outside: list[Any]) -> None:
        super().__init__(io.BytesIO(graph))
        self._outside = outside

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == (__name__, _outside.__name__):
            return self._outside.__getitem__
        return super().find_class(module, name)


def _can_pack(function: Any) -> bool:
    vm, inputs = function.vm, [spec.variable for spec in function.maker.inputs]
    ops = vm.explanation.phases[0].ops
    return (
        ops >= _MIN_OPS
        and vm.executable.data_size <= _MAX_BYTES_PER_OP * ops
        and vm.plain_arguments >= 0
        and not (vm.uses_device or vm.executable.foreign_ids or function.profile)
        # These would bring some of the graph with them.
        and not any(v.owner or getattr(v, "default_update", None) is not None for v in inputs)
    )


def reduce_packed(function: Any) -> Any:
    """None if the function should be pickled whole."""
    if not _can_pack(function):
        return None
    maker, cells = reduce_plain_function(function)[1][:2]
    vm, inputs, file = function.vm, [spec.variable for spec in maker.inputs], io.BytesIO()
    pickler, graph = _GraphPickler(file, inputs), list_graph(function)
    try:
        pickler.dump((Format(), graph, maker))
    except (pickle.PicklingError, TypeError):
        # The outer pickler may know a way, and otherwise raises the same.
        return None
    package = {
        "code": vm.executable.save(True),
        "cpu": maker.mode.linker.cpu,
        "graph": file.getvalue(),
        "outside": pickler.outside,
        "inputs": inputs,
        "cells": cells,
        "interface": vm.interface,
        "names": vm.names,
        "settings": {name: getattr(function, name) for name in _Packed.SETTINGS},
        "phases": [dataclasses.astuple(phase) for phase in vm.explanation.phases],
    }
    return load_packed, (Format(), package)


def _unpack(package: dict[str, Any]) -> Any:
    with building_nodes():
        version, graph, maker = _GraphUnpickler(package["graph"], package["outside"]).load()
    cells, is_trusting = package["cells"], package["settings"]["trust_input"]
    state = maker, cells, [cell.data for cell in cells], is_trusting
    return load_function(version, graph, package["code"], *state)


class _Packed(CompiledFunction):
    """Has what a plain call reads. Anything else makes it the whole function."""

    SETTINGS = ("name", "return_none", "trust_input", "unpack_single")

    def __init__(self, package: dict[str, Any], executable: _native.Executable) -> None:
        self._package, self._cells_lock, self.profile = package, threading.RLock(), None
        for name, setting in package["settings"].items():
            setattr(self, name, setting)
        cells = [cell.storage for cell in package["cells"]]
        vm: Any = bind(executable, package["inputs"], cells, **package["interface"])
        phases = (PhaseReport(name, 0.0, *rest) for name, _, *rest in package["phases"])
        self.vm, vm.explanation = vm, Explanation(tuple(phases), (), "pickle")
        self._name_arguments(package["names"], is_plain=True)

    def __getattr__(self, name: str) -> Any:
        if name not in Function.__slots__:
            raise AttributeError(f"'Function' object has no attribute {name!r}")
        self._open()
        return getattr(self, name)

    def _open(self) -> None:
        with self._cells_lock:
            if "_package" not in vars(self):
                return
            whole = _unpack(self._package)
            for name in set(Function.__slots__).difference(_Packed.SETTINGS):
                setattr(self, name, getattr(whole, name))
            self.__class__ = type(whole)
            del self._package

    def _call_in_python(self, /, *args: Any, **kwargs: Any) -> Any:
        self._open()
        return CompiledFunction._call_in_python(self, *args, **kwargs)

    def copy(self, *args: Any, **kwargs: Any) -> Any:
        self._open()
        return CompiledFunction.copy(self, *args, **kwargs)

    def __reduce__(self) -> Any:
        settings = {name: getattr(self, name) for name in self.SETTINGS}
        return load_packed, (Format(), self._package | {"settings": settings})


def load_packed(version: int, package: dict[str, Any]) -> Any:
    end_load()
    executable = _native.Executable.load(package["code"], package["cpu"])
    if executable is None or not config.unpickle_function:
        return _unpack(package)
    return _Packed(package, executable)
