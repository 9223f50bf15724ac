"""The data that a function was compiled with. A constant may share its array with the program."""

import contextlib
import pickle
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
from pytensor.graph.basic import Constant, Variable


def _get_arrays(data: Any) -> list[np.ndarray]:
    if isinstance(data, np.ndarray):
        return [data]
    return [data.data, data.indices, data.indptr] if hasattr(data, "indptr") else []


def _have_same_bytes(a: np.ndarray, b: np.ndarray) -> bool:
    return np.array_equal(np.ravel(a).view(np.uint8), np.ravel(b).view(np.uint8))


class _Restore:
    """Gives a constant its data back as it is unpickled."""

    def __init__(self, constant: Constant, data: Any) -> None:
        self._arguments = constant, "data", data

    def __reduce__(self) -> tuple[Any, ...]:
        return setattr, self._arguments


class ConstantData(dict[Constant, Any]):
    """Private copies of the arrays of some constants."""

    def keep(self, constant: Constant) -> Any:
        if constant not in self and _get_arrays(constant.data):
            self[constant] = constant.data.copy()
        return self.get(constant, constant.data)

    def _find_changed(self) -> dict[Constant, Any]:
        return {
            constant: data
            for constant, data in self.items()
            if not all(map(_have_same_bytes, _get_arrays(data), _get_arrays(constant.data)))
        }

    def list_repairs(self, interned: Collection[Variable]) -> list[object]:
        """To be pickled ahead of what will compile the graph again.

        PyTensor shares the constants of inner graphs by their values, so those cannot be repaired.
        """
        changed = self._find_changed()
        if not changed.keys().isdisjoint(interned):
            raise pickle.PicklingError(
                "an array that is a constant inside a Scan or an OpFromGraph has changed since the "
                "function was compiled: build the graph from a copy of it"
            )
        return [_Restore(*item) for item in changed.items()]

    @contextlib.contextmanager
    def restored(self) -> Iterator[None]:
        """For compiling the same graph again."""
        with contextlib.ExitStack() as stack:
            for constant, data in self._find_changed().items():
                stack.callback(setattr, constant, "data", constant.data)
                constant.data = data
            yield
