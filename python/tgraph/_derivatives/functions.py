"""`tgraph.grad` and its kin. None looks at more than a bounded part of the graph."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, Literal

import numpy as np
import pytensor.tensor as pt
from pytensor import gradient
from pytensor.graph.basic import Variable

from tgraph._compile import LIBRARY_FOLDERS
from tgraph._derivatives.connections import find_connected
from tgraph._derivatives.ops import (
    Hessian,
    Hvp,
    Jacobian,
    Jvp,
    SparseHessian,
    SparseJacobian,
    report_disconnected,
)
from tgraph._derivatives.requests import Function, Variables
from tgraph._types import is_real, zeros_like

type OneOrMany = Variable | Sequence[Variable]
type Action = Literal["ignore", "warn", "raise"]

# In a larger graph, an argument that plays no part is reported when the result is compiled.
_MAX_CHECKED_VARIABLES = 1000


def _as_list(variables: Any) -> Variables:
    return list(variables) if isinstance(variables, list | tuple) else [variables]


def _packed_like(model: Any, results: Variables) -> Any:
    return type(model)(results) if isinstance(model, list | tuple) else results[0]


def _find_idle(function: Function, limit: float) -> list[Variable] | None:
    """The arguments that the derivative does not reach, or None if that takes over `limit`."""
    reached = find_connected(function.outputs, function.constants, set(function.arguments), limit)
    return None if reached is None else [v for v in function.arguments if v not in reached]


def _close(
    outputs: Variables,
    wrt: Variables,
    constants: Iterable[Variable] | None,
    action: str,
    cuts_outputs: bool = False,
) -> tuple[Function, Collection[Variable]]:
    """Also gives the arguments that are already known to be disconnected."""
    if action not in ("ignore", "warn", "raise"):
        raise ValueError(f"disconnected_inputs must be 'ignore', 'warn' or 'raise', not {action!r}")
    fixed = list(constants if constants is not None else ())
    for variable in *outputs, *wrt, *fixed:
        if not isinstance(variable, Variable):
            raise TypeError(f"expected a PyTensor variable, not {variable!r}")
    function = Function(outputs, list(dict.fromkeys(wrt)), frozenset(fixed), action, cuts_outputs)
    idle = _find_idle(function, _MAX_CHECKED_VARIABLES)
    if idle is None:
        return function, ()
    for variable in idle:
        report_disconnected(variable, action, LIBRARY_FOLDERS)
    return function._replace(disconnected_inputs="ignore"), set(idle)


def _are_real(*variables: Any) -> bool:
    """Anything else, such as an integer or a sparse matrix, takes PyTensor's own rules."""
    return all(isinstance(v, Variable) and is_real(v) for v in variables)


def _as_seeds(role: str, seeds: Any, models: Variables) -> Variables:
    """One for each of `models`, in its dtype."""
    given = _as_list(seeds)
    if len(given) != len(models):
        raise ValueError(f"expected {len(models)} {role}, not {len(given)}")
    variables = [v if isinstance(v, Variable) else pt.as_tensor(v) for v in given]
    for seed, model in zip(variables, models, strict=True):
        if seed.type.ndim != model.type.ndim:
            raise ValueError(
                f"one of the {role} has {seed.type.ndim} axes, where {model} has {model.type.ndim}"
            )
    return [seed.astype(model.type.dtype) for seed, model in zip(variables, models, strict=True)]


def _sum_by_argument(function: Function, wrt: Variables, tangents: Any) -> Variables:
    sums: dict[Variable, Any] = {}
    for variable, tangent in zip(wrt, _as_seeds("tangents", tangents, wrt), strict=True):
        sums[variable] = sums[variable] + tangent if variable in sums else tangent
    return [sums[argument] for argument in function.arguments]


def _in_order_of(wrt: Variables, function: Function, results: Variables) -> Variables:
    found = dict(zip(function.arguments, results, strict=True))
    return [found[variable] for variable in wrt]


def _check_cost(cost: Any, error: type[Exception] = TypeError) -> None:
    if not isinstance(cost, Variable):
        raise TypeError(f"the cost must be a PyTensor variable, not {cost!r}")
    if cost.type.ndim != 0:
        raise error("Cost must be a scalar.")


def _one_like(cost: Any) -> Variable:
    return pt.constant(np.ones((), cost.type.dtype))


def value_and_grad(cost: Variable, wrt: Sequence[Variable]) -> tuple[Variable, Variables]:
    """Both from one node, so that the graph is read once."""
    [value], gradients = Function([cost], list(wrt)).pull_back([_one_like(cost)])
    return value, gradients


def grad(
    cost: Variable | None,
    wrt: OneOrMany,
    consider_constant: Sequence[Variable] | None = None,
    disconnected_inputs: Action = "raise",
    add_names: bool = True,
    known_grads: Mapping[Variable, Variable] | None = None,
    return_disconnected: Literal["none", "zero", "disconnected"] = "zero",
    null_gradients: Literal["raise", "return"] = "raise",
) -> Any:
    """As `pytensor.grad`, but the compiler makes the gradient."""
    variables, weights = _as_list(wrt), dict(known_grads or {})
    ends = [*weights, *weights.values(), *([] if cost is None else [cost])]
    if not (ends and variables and _are_real(*ends, *variables)) or null_gradients != "raise":
        own: Any = gradient.grad
        return own(
            cost, wrt, consider_constant, disconnected_inputs, add_names, known_grads,
            return_disconnected, null_gradients,
        )  # fmt: skip
    if cost is not None:
        _check_cost(cost)
        weights.setdefault(cost, _one_like(cost))
    outputs = list(weights)
    function, idle = _close(outputs, variables, consider_constant, disconnected_inputs, True)
    seeds = _as_seeds("known gradients", list(weights.values()), outputs)
    _, results = function.pull_back(seeds)
    # A gradient that is known to be zero needs none of the cost's inputs.
    results = [
        zeros_like(v) if v in idle else g for g, v in zip(results, function.arguments, strict=True)
    ]
    for result, variable in zip(results, function.arguments, strict=True):
        if add_names and cost is not None and cost.name and variable.name:
            result.name = f"(d{cost.name}/d{variable.name})"
    results = _in_order_of(variables, function, results)
    if return_disconnected != "zero":
        idle = set(_find_idle(function, math.inf) or ())
        nothing = None if return_disconnected.lower() == "none" else gradient.disconnected_type()
        results = [nothing if v in idle else g for g, v in zip(results, variables, strict=True)]
    return _packed_like(wrt, results)


def vjp(
    outputs: OneOrMany,
    wrt: OneOrMany,
    cotangents: Any,
    *,
    consider_constant: Sequence[Variable] | None = None,
    disconnected_inputs: Action = "raise",
) -> Any:
    """The gradient of the sum of `outputs`, each weighted by its cotangent, in each of `wrt`."""
    ends, variables = _as_list(outputs), _as_list(wrt)
    if not _are_real(*ends, *variables):
        return gradient.pullback(outputs, wrt, cotangents, consider_constant, disconnected_inputs)
    function, _ = _close(ends, variables, consider_constant, disconnected_inputs)
    _, results = function.pull_back(_as_seeds("cotangents", cotangents, ends))
    return _packed_like(wrt, _in_order_of(variables, function, results))


def jvp(
    outputs: OneOrMany,
    wrt: OneOrMany,
    tangents: Any,
    *,
    consider_constant: Sequence[Variable] | None = None,
    disconnected_inputs: Action = "raise",
) -> Any:
    """The rate at which each of `outputs` changes, as each of `wrt` moves along its tangent."""
    ends, variables = _as_list(outputs), _as_list(wrt)
    if not _are_real(*ends, *variables):
        if consider_constant:
            raise TypeError("consider_constant needs outputs and variables that are dense floats")
        return gradient.pushforward(outputs, wrt, tangents, disconnected_inputs)
    function, _ = _close(ends, variables, consider_constant, disconnected_inputs)
    seeds = _sum_by_argument(function, variables, tangents)
    return _packed_like(outputs, function.request(Jvp, [end.type for end in ends], seeds))


def hvp(
    cost: Variable,
    wrt: OneOrMany,
    tangents: Any,
    *,
    consider_constant: Sequence[Variable] | None = None,
    disconnected_inputs: Action = "raise",
) -> Any:
    """The Hessian of `cost` in all of `wrt` together, times `tangents`."""
    _check_cost(cost)
    variables = _as_list(wrt)
    if not _are_real(cost, *variables):
        return gradient.hessian_vector_product(
            cost,
            wrt,
            tangents,
            consider_constant=consider_constant,
            disconnected_inputs=disconnected_inputs,
        )
    function, _ = _close([cost], variables, consider_constant, disconnected_inputs)
    seeds = _sum_by_argument(function, variables, tangents)
    results = function.request(Hvp, [argument.type for argument in function.arguments], seeds)
    return _packed_like(wrt, _in_order_of(variables, function, results))


def _static_size(variables: Variables) -> int | None:
    shapes = [variable.type.shape for variable in variables]
    return None if any(None in shape for shape in shapes) else sum(map(math.prod, shapes))


def _extents(variable: Any) -> Variables:
    """Numbers where they are known, since a symbolic shape brings the variable's graph along."""
    tensor = pt.as_tensor(variable, allow_xtensor_conversion=True)
    return [tensor.shape[axis] if n is None else n for axis, n in enumerate(tensor.type.shape)]


def _matrix_type(rows: Variables, columns: Variables) -> pt.TensorType:
    dtype = np.result_type(*(column.type.dtype for column in columns)).name
    return pt.TensorType(dtype, shape=(_static_size(rows), _static_size(columns)))


def _request_sparse(
    kind: type[SparseJacobian],
    output: Variable,
    arguments: Variables,
    constants: Sequence[Variable] | None,
    action: str,
) -> Any:
    # This is slow to import.
    from pytensor.sparse import SparseTensorType

    if not _are_real(output, *arguments):
        raise TypeError(
            "a sparse derivative needs an expression and variables that are dense floats"
        )
    function, _ = _close([output], arguments, constants, action)
    dtype = _matrix_type(arguments, arguments).dtype
    return function.request(kind, [SparseTensorType("csr", dtype)])[0]


def _unravel(matrix: Any, rows: Any, columns: Any) -> Variable:
    if rows.type.ndim == columns.type.ndim == 1:
        block = matrix
    else:
        first = [matrix.shape[0]] if rows.type.shape == (None,) else _extents(rows)
        block = matrix.reshape((*first, *_extents(columns)))
    result: Variable = block.astype(columns.type.dtype)
    return result


def jacobian(
    expression: Variable,
    wrt: OneOrMany,
    consider_constant: Sequence[Variable] | None = None,
    disconnected_inputs: Action = "raise",
    vectorize: bool = False,
    *,
    sparse: bool = False,
) -> Any:
    """As `pytensor.gradient.jacobian`. The axes of `expression` come first in each result.

    It is always vectorised, whatever `vectorize` says. With `sparse`, each result is a CSR matrix,
    with a row for each element of `expression` and a column for each of the variable's.
    """
    variables = _as_list(wrt)
    if sparse:
        options = consider_constant, disconnected_inputs
        matrices = [_request_sparse(SparseJacobian, expression, [v], *options) for v in variables]
        return _packed_like(wrt, matrices)
    if not (variables and _are_real(expression, *variables)):
        return gradient.jacobian(expression, wrt, consider_constant, disconnected_inputs, vectorize)
    function, idle = _close([expression], variables, consider_constant, disconnected_inputs)
    [matrix] = function.request(Jacobian, [_matrix_type([expression], function.arguments)])
    blocks, start = [], 0
    for argument in function.arguments:
        stop = start + math.prod(_extents(argument))
        columns = matrix if len(function.arguments) == 1 else matrix[:, start:stop]
        blocks.append(
            pt.zeros((*_extents(expression), *_extents(argument)), argument.type.dtype)
            if argument in idle
            else _unravel(columns, expression, argument)
        )
        start = stop
    return _packed_like(wrt, _in_order_of(variables, function, blocks))


def hessian(
    cost: Variable,
    wrt: OneOrMany,
    consider_constant: Sequence[Variable] | None = None,
    disconnected_inputs: Action = "raise",
    *,
    flat: bool = False,
    sparse: bool = False,
) -> Any:
    """As `pytensor.gradient.hessian`: one for each variable, which may have any number of axes.

    With `flat`, it is one matrix over all the variables, ravelled and joined. With `sparse`,
    each is a CSR matrix, with a row and a column for each element.
    """
    _check_cost(cost, ValueError)
    variables = _as_list(wrt)
    if not (flat or sparse) and not _are_real(cost, *variables):
        return gradient.hessian(cost, wrt, consider_constant, disconnected_inputs)
    if not _are_real(cost, *variables) or (flat and not 0 < len(set(variables)) == len(variables)):
        raise TypeError(
            "a flat or sparse Hessian needs a cost and distinct dense variables, all of floats"
        )

    def request(arguments: Variables) -> Any:
        if sparse:
            return _request_sparse(
                SparseHessian, cost, arguments, consider_constant, disconnected_inputs
            )
        function, _ = _close([cost], arguments, consider_constant, disconnected_inputs)
        return function.request(Hessian, [_matrix_type(arguments, arguments)])[0]

    if flat:
        return request(variables)
    return _packed_like(
        wrt, [request([v]) if sparse else _unravel(request([v]), v, v) for v in variables]
    )
