"""Compiles a model's log density, its recorded variables and its starting points."""

import contextlib
import functools
import itertools
import math
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from types import SimpleNamespace
from typing import Any

import numpy as np
import nutpie
import pymc as pm
import pytensor
import pytensor.tensor as pt
from nutpie.compile_pymc import CompiledPyMCModel
from pymc.initial_point import convert_str_to_rv_dict, make_initial_point_expression
from pymc.model.transform.optimization import freeze_dims_and_data
from pymc.pytensorf import find_rng_nodes
from pytensor.compile.executor import Function
from pytensor.compile.io import In
from pytensor.compile.mode import Mode, get_mode
from pytensor.graph.basic import Variable
from pytensor.graph.traversal import walk
from pytensor.scalar.basic import Second
from pytensor.tensor.random.type import RandomType
from pytensor.tensor.shape import Shape, Shape_i

from tgraph import _native
from tgraph._compile import building_nodes
from tgraph._derivatives.functions import value_and_grad
from tgraph._fallback import PythonFallbackWarning
from tgraph._hooks.derivatives import building_for
from tgraph._hooks.sampling import NeedsPyMCSamplerError
from tgraph._internals import describe_to_nutpie
from tgraph._linker import TGraphLinker
from tgraph._maker import BindingMaker, NeedsCopyError
from tgraph._nutpie.failures import explain_failed_start
from tgraph._nutpie.model import CompiledModel
from tgraph._requests import CHECKS_ARE_REMOVED, CHECKS_GIVE_NINF, plain_request
from tgraph._types import is_complex

type _Shape = tuple[int, ...]


def _flatten(variables: Iterable[Any]) -> Variable:
    vectors = [pt.as_tensor(v, allow_xtensor_conversion=True).ravel() for v in variables]
    flat: Variable = pt.concatenate(vectors).astype("float64")
    return flat


def _start_compiling(
    pool: Executor, inputs: list[Any], outputs: list[Any], mode: Mode, givens: Mapping[Any, Any]
) -> Callable[[], Function]:
    """Gives what waits for the function."""
    options: dict[str, Any] = {"givens": givens, "on_unused_input": "ignore"}
    if plain_request(mode) and isinstance(mode.linker, TGraphLinker):
        with contextlib.suppress(NeedsCopyError):
            maker = BindingMaker(list(map(In, inputs)), outputs, mode, **options)
            maker.start(pool)
            return maker.create
    return functools.partial(pytensor.function, inputs, outputs, mode, **options)


class _InitialPoints:
    """As from `pymc.initial_point.make_initial_point_fn`, whose compilation takes far longer."""

    def __init__(
        self, pool: Executor, model: pm.Model, overrides: Any, mode: Mode, **options: Any
    ) -> None:
        values = make_initial_point_expression(
            free_rvs=model.free_RVs,
            rvs_to_transforms=model.rvs_to_transforms,
            initval_strategies=model.rvs_to_initial_values
            | convert_str_to_rv_dict(model, overrides or {}),
            return_transformed=True,
            **options,
        )
        generators = {shared: shared.type() for shared in find_rng_nodes(values)}
        self._count = len(generators)
        self._wait = _start_compiling(pool, list(generators.values()), values, mode, generators)

    def wait(self) -> None:
        # A support point or a prior draw in Python costs nothing that matters.
        with warnings.catch_warnings(action="ignore", category=PythonFallbackWarning):
            self._function = vars(self).pop("_wait")()

    def draw(self, seed: Any) -> list[np.ndarray]:
        seeds = np.random.SeedSequence(seed).spawn(self._count)
        return list(self._function(*map(np.random.default_rng, seeds)))

    def __call__(self, seed: Any = None) -> np.ndarray:
        return np.concatenate([np.ravel(value) for value in self.draw(seed)], dtype="float64")


def _value_inputs(variable: Variable) -> list[Variable]:
    """What `variable` is computed from, other than for a shape."""
    node = variable.owner
    if node is None or isinstance(node.op, Shape | Shape_i):
        return []
    is_fill = isinstance(getattr(node.op, "scalar_op", None), Second)
    return list(node.inputs[1:] if is_fill else node.inputs)


def _refuse_draws(variables: Mapping[str, Variable]) -> None:
    """All chains share one native function, which has no generator to advance."""
    for name, variable in variables.items():
        nodes = (v.owner for v in walk([variable], _value_inputs) if v.owner)
        if any(isinstance(v.type, RandomType) for node in nodes for v in node.outputs):
            raise NeedsPyMCSamplerError(f"{name} makes random draws of its own")


def _slices(shapes: Iterable[_Shape]) -> list[slice]:
    ends = itertools.accumulate(map(math.prod, shapes), initial=0)
    return list(itertools.starmap(slice, itertools.pairwise(ends)))


@contextlib.contextmanager
def _without_cxx() -> Iterator[None]:
    """PyTensor would run a C++ compiler to fold constants, which takes seconds."""
    with pytensor.config.change_flags(cxx=""):
        yield


@_without_cxx()
def compile_model(
    model: pm.Model | None = None,
    *,
    var_names: Iterable[str] | None = None,
    initial_points: Mapping[Any, Any] | None = None,
    jitter_rvs: set[Any] | None = None,
    default_initialization_strategy: str = "support_point",
    freeze_model: bool = False,
    mode: str | Mode = "TGRAPH",
) -> CompiledPyMCModel:
    """As `nutpie.compile_pymc_model`: the result is for `nutpie.sample`, and has `with_data`."""
    model, mode = pm.modelcontext(model), get_mode(mode)
    if freeze_model:
        model = freeze_dims_and_data(model)
    if model.discrete_value_vars or not model.free_RVs:
        raise NeedsPyMCSamplerError(
            "nutpie needs a model whose free variables are all continuous, and at least one"
        )
    if jitter_rvs is None and default_initialization_strategy == "support_point":
        jitter_rvs = set(model.free_RVs)
    # The model decides what becomes of a failed parameter check.
    mode = mode.including(CHECKS_GIVE_NINF if model.check_bounds else CHECKS_ARE_REMOVED)
    free, wanted = model.value_vars, None if var_names is None else set(var_names)

    # Each function's code is generated while Python builds the graph of the next.
    with building_nodes(), ThreadPoolExecutor(2) as pool:
        initial_point = _InitialPoints(
            pool, model, initial_points, mode,
            jitter_rvs=jitter_rvs, default_strategy=default_initialization_strategy,
        )  # fmt: skip
        with building_for(mode):
            density = model.logp()
        _refuse_draws({"The log density": density})
        initial_point.wait()
        shapes = [np.shape(value) for value in initial_point.draw(0)]
        point = pt.tensor("point", dtype="float64", shape=(sum(map(math.prod, shapes)),))
        givens = {
            v: v.type.filter_variable(point[part].reshape(shape).astype(v.dtype))
            for v, part, shape in zip(free, _slices(shapes), shapes, strict=True)
        }

        def start(outputs: list[Any]) -> Callable[[], Function]:
            return _start_compiling(pool, [point], outputs, mode, givens)

        logp, gradients = value_and_grad(density, free)
        waits = [start([logp.astype("float64"), _flatten(gradients)])]
        derived = [
            v
            for v in model.unobserved_value_vars
            if v not in givens and (wanted is None or v.name in wanted)
        ]
        _refuse_draws({v.name: v for v in derived})
        for variable in filter(is_complex, derived):
            raise NeedsPyMCSamplerError(f"{variable.name} is complex")
        waits.append(start([_flatten([point, *derived])]))
        if all(None not in v.type.shape for v in derived):
            shapes += [v.type.shape for v in derived]
        else:
            measure = start([pt.as_tensor(v, allow_xtensor_conversion=True).shape for v in derived])
            shapes += [tuple(map(int, shape)) for shape in measure()(initial_point(0))]

        shape_info = [v.name for v in (*free, *derived)], _slices(shapes), shapes
        transformed = [
            model.rvs_to_values[rv].name for rv in model.free_RVs if model.rvs_to_transforms.get(rv)
        ]
        with pytensor.config.change_flags(mode=mode):
            layout = describe_to_nutpie(nutpie, model, shape_info, transformed, point.type.shape[0])
        functions = [wait() for wait in waits]
    compiled = CompiledModel(
        compiled_logp_func=SimpleNamespace(address=_native.SamplerModel.LOGP),
        compiled_expand_func=SimpleNamespace(address=_native.SamplerModel.EXPAND),
        initial_point_func=initial_point,
        shared_data={},
        shared_var_keys={},
        user_data=None,
        n_expanded=sum(map(math.prod, shapes)),
        logp_func=functions[0],
        expand_func=functions[1],
        explain_start=functools.partial(explain_failed_start, model, mode, initial_point.draw),
        **layout,
    )
    return compiled.bound_to({v: v.get_value() for f in functions for v in f.get_shared()})
