"""The private names that tgraph reads from other packages. Check them at each new version."""

import inspect
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from types import CodeType, ModuleType
from typing import Any

from pytensor import gradient
from pytensor.compile import executor
from pytensor.graph import replace
from pytensor.link.c.op import _NoPythonCOp
from pytensor.scalar.basic import Sign

# PyTensor.

reduce_plain_function = executor._pickle_Function
make_plain_function = executor._constructor_Function
register_vectorizer = replace._vectorize_node.register
_GRAD, _VECTORIZE_GRAPH = gradient.grad.__code__, replace.vectorize_graph.__code__


def _find_arguments(code: CodeType) -> Mapping[str, Any] | None:
    """Those of the innermost call of a function that is under way."""
    frame = inspect.currentframe()
    while frame and frame.f_code is not code:
        frame = frame.f_back
    return frame.f_locals if frame else None


def find_ends_of_running_grad() -> set[Any]:
    """The variables at which `pt.grad` starts or stops, which it does not tell an Op's rule."""
    if (call := _find_arguments(_GRAD)) is None:
        return set()
    wrt = call["wrt"] if isinstance(call["wrt"], Sequence) else [call["wrt"]]
    return {*wrt, *(call["consider_constant"] or ()), *(call["known_grads"] or ())}


def find_replaced_by_running_vectorize() -> set[Any] | None:
    """The same for `vectorize_graph`."""
    call = _find_arguments(_VECTORIZE_GRAPH)
    return None if call is None else set(call["replace"])


def has_only_c_code(op: Any) -> bool:
    return isinstance(op, _NoPythonCOp)


def set_inner_function(op: Any, function: Any) -> None:
    op._fn = function


def forget_derivatives(op: Any) -> None:
    """An OpFromGraph keeps the derivatives that it has built as closures, which do not pickle."""
    op._lop_op_cache, op._rop_op_cache = {}, None


def restore_rule_of_sign(stand_in: Any) -> None:
    """Pickles from before PyTensor 3.4 name this attribute."""
    if not hasattr(Sign, "_output_types_preference"):
        Sign._output_types_preference = stand_in


def tagged_rewrites(database: Any, tags: Iterable[str]) -> list[Any]:
    return [entry for tag in tags for entry in database.__db__.get(tag, ())]


def ordered_rewrites(database: Any) -> list[Any]:
    """In the order that they would run."""
    positions = getattr(database, "__position__", {})
    names = sorted(database._names, key=lambda name: (positions.get(name, 0), name))
    return tagged_rewrites(database, names)


# PyMC and nutpie, which are optional.

EXTERNAL_NUTS = "_sample_external_nuts"
SAMPLE_RETURN = "_sample_return"
EXTRAS_COMPILE_FOR_SCIPY = "_compile_functions_for_scipy_optimize"


def names_used_by(function: Callable[..., Any]) -> set[str]:
    """Its parameters, and the globals and attributes that it reads."""
    return {*inspect.signature(function).parameters, *inspect.unwrap(function).__code__.co_names}


def describe_to_nutpie(
    nutpie: ModuleType, model: Any, shape_info: Any, transformed: list[str], length: int
) -> dict[str, Any]:
    """The fields of a `CompiledPyMCModel` that lay out the trace."""
    dims, coords = nutpie.compile_pymc._prepare_dims_and_coords(model, shape_info, transformed)
    names, _, shapes = shape_info
    return {
        "dims": dims,
        "shape_info": shape_info,
        "reparameterized_names": transformed,
        "_coords": coords,
        "_n_dim": length,
        "_shapes": dict(zip(names, shapes, strict=True)),
    }


# The standard library.


def is_pool_worker() -> bool:
    pools = sys.modules.get("multiprocessing")
    # A new worker loads its main module and its arguments before it learns of its parent.
    return pools is not None and bool(
        pools.parent_process() or getattr(pools.current_process(), "_inheriting", False)
    )


def get_equation_of(op: Any) -> tuple[list[Any], Any]:
    """The state, the time and the parameters of a `DifferentialEquation`, and its slope in them."""
    maker = op._augmented_func.maker
    return [given.variable for given in maker.inputs[:3]], maker.outputs[0].variable
