"""What nutpie is given to sample."""

import dataclasses
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
from nutpie.compile_pymc import CompiledPyMCModel

from tgraph import _native
from tgraph._nutpie.failures import WatchedSampler, is_rejection


@dataclasses.dataclass(frozen=True)
class CompiledModel(CompiledPyMCModel):
    """`shared_data` maps each shared variable to its value, and `native` keeps those alive."""

    native: _native.SamplerModel | None = None
    # Takes `shared_data`.
    explain_start: Any = None

    def _running(self, native: _native.SamplerModel, **changes: Any) -> Self:
        changes["user_data"] = np.array([native.address], np.uintp)
        return dataclasses.replace(self, native=native, **changes)

    def _make_sampler(self, *args: Any, **kwargs: Any) -> Any:
        assert self.native is not None
        self.native.prepare(self.initial_point_func(0).tolist())
        run = self.native.start_run()
        sampler = CompiledPyMCModel._make_sampler(self._running(run), *args, **kwargs)
        return WatchedSampler(sampler, run, lambda: self.explain_start(self.shared_data))

    def bound_to(self, data: Mapping[Any, Any]) -> Self:
        arguments: list[Any] = []
        for function in self.logp_func, self.expand_func:
            arguments += function.vm, [data[variable] for variable in function.get_shared()]
        arguments.append(is_rejection)
        return self._running(_native.SamplerModel(*arguments), shared_data=dict(data))

    def with_data(self, **updates: Any) -> Self:
        """The same code, with other values for some of the model's `pm.Data`."""
        data: dict[Any, Any] = dict(self.shared_data)
        for name, value in updates.items():
            found = [variable for variable in data if variable.name == name]
            if not found:
                raise KeyError(f"Unknown shared variable: {name}")
            if len(found) > 1:
                raise ValueError(f"Several shared variables have the name {name}")
            [variable] = found
            is_array = isinstance(data[variable], np.ndarray)
            data[variable] = np.array(value, variable.dtype) if is_array else value.copy()
            if data[variable].ndim != variable.ndim:
                raise ValueError(f"Shared variable {name} must have rank {variable.ndim}")
        return self.bound_to(data)
