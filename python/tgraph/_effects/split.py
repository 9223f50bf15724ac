"""A model, parted into its effects and its other variables."""

import inspect
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pymc as pm
import pytensor.tensor as pt
from pytensor.graph.basic import Variable
from pytensor.graph.replace import graph_replace
from pytensor.graph.traversal import ancestors

from tgraph._derivatives.functions import hessian
from tgraph._derivatives.requests import Variables
from tgraph._solvers.laplace import laplace
from tgraph._types import is_real

type Names = str | Variable | Iterable[str | Variable]


def as_plain(variable: Variable) -> Any:
    return pt.as_tensor(variable, allow_xtensor_conversion=True)


def join_values(
    values: Variables, point: Mapping[str, Any]
) -> tuple[Any, np.ndarray, dict[Any, Any]]:
    """One vector to stand for some value variables, its value at `point`, and each one's part."""
    arrays = [np.asarray(point[value.name]) for value in values]
    start = np.concatenate([np.zeros(0), *(array.ravel() for array in arrays)])
    vector, parts, first = pt.tensor(shape=start.shape, dtype="float64"), {}, 0
    for value, array in zip(values, arrays, strict=True):
        part = vector[first : first + array.size].reshape(array.shape).astype(value.type.dtype)
        parts[value], first = value.type.filter_variable(part), first + array.size
    return vector, start, parts


def substitute(outputs: Variables, replacements: Mapping[Any, Any]) -> Variables:
    return list(graph_replace(outputs, replacements, strict=False))


def _find_effects(model: pm.Model, names: Names) -> Variables:
    free = {rv.name: rv for rv in model.free_RVs}
    given = [names] if isinstance(names, str | Variable) else list(names)
    wanted = [name.name if isinstance(name, Variable) else name for name in given]
    for name in wanted:
        if name not in free:
            raise ValueError(f"{name!r} is not a free variable of the model, as {list(free)} are")
        if not is_real(free[name]):
            raise TypeError(f"{name!r} is discrete, and Laplace's method needs continuous effects")
    if not wanted:
        raise ValueError("name at least one effect")
    return [rv for name, rv in free.items() if name in wanted]


def _add_free(model: pm.Model, rv: Variable, value: Variable, transform: Any) -> None:
    model.free_RVs.append(rv)
    model.create_value_var(rv, transform=transform, default_transform=None, value_var=value)


class Split:
    """The graphs here take `givens`, which stand for the other variables on their own scale.

    `vector` stands for all the effects, on the unconstrained scale on which they are integrated.
    """

    def __init__(self, model: pm.Model, effects: Names) -> None:
        self.model, self.effects = model, _find_effects(model, effects)
        self.others = [rv for rv in model.free_RVs if rv not in self.effects]
        for rv in self.others:
            if parents := self.find_effects_behind(rv):
                raise ValueError(
                    f"{rv.name!r} has the effect {parents[0].name!r} in its prior, so it must "
                    "be an effect too"
                )
        self.givens = [rv.type(rv.name) for rv in self.others]
        self.initial_point = model.initial_point(random_seed=0)
        values = [model.rvs_to_values[rv] for rv in self.effects]
        self.vector, self.start, self._parts = join_values(values, self.initial_point)

        self._view = view = pm.Model(model=None)
        for rv, given in zip(self.others, self.givens, strict=True):
            _add_free(view, rv, given, None)
        for rv, value in zip(self.effects, values, strict=True):
            _add_free(view, rv, value, model.rvs_to_transforms[rv])
        for rv in model.observed_RVs:
            view.observed_RVs.append(rv)
            view.create_value_var(
                rv, transform=None, default_transform=None, value_var=model.rvs_to_values[rv]
            )
        view.potentials.extend(model.potentials)
        # A solver that fails during the search for the mode must not count as a rejection.
        get_logp = inspect.unwrap(pm.Model.logp)
        joint = get_logp(view, [*self.effects, *model.observed_RVs, *model.potentials])
        [self.joint] = substitute([joint], self._parts)
        self.log_marginal, self.mode = laplace(self.joint, self.vector, start=self.start)

    def find_effects_behind(self, variable: Variable) -> Variables:
        behind = set(ancestors([variable], blockers=set(self.model.basic_RVs) - {variable}))
        return [rv for rv in self.effects if rv in behind]

    def express(self, variables: Sequence[Variable]) -> Variables:
        """Variables of the model, in `givens` and `vector`."""
        expressed = self._view.replace_rvs_by_values(variables)
        return substitute(list(map(as_plain, expressed)), self._parts)

    def get_precision(self, penalty: Any = 0) -> Any:
        """Of the effects, given the other variables."""
        matrix = hessian(penalty - self.joint, self.vector, sparse=True)
        # A solver inside the model may leave it less than exactly symmetric.
        return (matrix + matrix.T) * 0.5

    def compile(self, inputs: Variables, outputs: Variables) -> Any:
        """As PyMC compiles a density, which is -inf where a check of a parameter fails."""
        return pm.compile(inputs, outputs, mode="TGRAPH", on_unused_input="ignore")

    def get_dims(self, name: str, ndim: int) -> list[str]:
        own = self.model.named_vars_to_dims.get(name) or [None] * ndim
        return [dim or f"{name}_dim_{axis}" for axis, dim in enumerate(own)]

    def get_coords(self, dims: Iterable[Any]) -> dict[str, Any]:
        """Labels that are tuples stay one to a position."""
        known = {dim: labels for dim in dims if (labels := self.model.coords.get(dim)) is not None}
        return {dim: pd.Index(labels, tupleize_cols=False) for dim, labels in known.items()}


def marginalize(model: pm.Model, effects: Names) -> pm.Model:
    """A model of the other variables, in which `effects` are integrated out by Laplace's method.

    It shares its data with `model`, which stays as it is.
    """
    split = Split(model, effects)
    result = pm.Model(check_bounds=model.check_bounds, model=None)
    for dim, labels in model.coords.items():
        result.add_coord(dim, labels, length=model.dim_lengths[dim])
    for rv in split.others:
        _add_free(result, rv, model.rvs_to_values[rv], model.rvs_to_transforms[rv])
        result.rvs_to_initial_values[rv] = model.rvs_to_initial_values[rv]
    gone = {*split.effects, *model.observed_RVs}
    result.deterministics.extend(v for v in model.deterministics if gone.isdisjoint(ancestors([v])))
    result.data_vars.extend(model.data_vars)
    for variable in *result.data_vars, *result.free_RVs, *result.deterministics:
        result.add_named_variable(variable, model.named_vars_to_dims.get(variable.name))
    [term] = substitute([split.log_marginal], dict(zip(split.givens, split.others, strict=True)))
    pm.Potential("log_marginal_likelihood", term, model=result)
    return result
