"""A node whose outputs were replaced after a derivative through it was asked for.

`pt.grad` has by then written down the paths, and a replacement changes only the values that the
slopes read. So the derivative still runs through the node, by the node's own rule.
"""

from collections.abc import Sequence
from typing import Any

from pytensor import gradient
from pytensor.graph.basic import Apply, Variable
from pytensor.graph.op import Op
from pytensor.graph.utils import MethodNotDefined

from tgraph._derivatives.closure import Closure
from tgraph._lower.elementwise import element_name
from tgraph._types import is_real, zeros_like


def is_inexact(variable: Variable) -> bool:
    return str(getattr(variable.type, "dtype", "")).startswith(("float", "complex"))


def _is_term(variable: Variable) -> bool:
    return not isinstance(variable.type, gradient.DisconnectedType | gradient.NullType)


def _has_compiled_rule(node: Apply) -> bool:
    """These are the Ops for which the compiler has rules that PyTensor lacks."""
    is_named = type(node.op).__module__.startswith("pytensor.xtensor")
    return (is_named or bool(element_name(node.op))) and all(map(is_real, node.outputs))


def _ask_for_terms(node: Apply, cotangents: Sequence[Variable]) -> list[Any]:
    try:
        terms = list(node.op.pullback(node.inputs, node.outputs, cotangents))
    except (NotImplementedError, MethodNotDefined):
        terms = [gradient.grad_not_implemented(node.op, k, v) for k, v in enumerate(node.inputs)]
    if not _has_compiled_rule(node):
        return terms
    # A request seals itself with the help of this module.
    from tgraph._derivatives.requests import Function

    for k, operand in enumerate(node.inputs):
        if isinstance(terms[k].type, gradient.NullType) and is_real(operand):
            own = operand.type()
            copy = node.op.make_node(*node.inputs[:k], own, *node.inputs[k + 1 :])
            weights = {v: c for v, c in zip(copy.outputs, cotangents, strict=True) if _is_term(c)}
            _, slopes = Function(list(weights), [own]).pull_back(weights.values())
            slope = Closure.between(slopes, [own], [*node.inputs, *cotangents])
            [terms[k]] = slope.apply([operand, *slope.captured])
    return terms


class Replaced(Op):
    """Gives its first `count` inputs back, which took the place of the outputs of `original`.

    Pickled functions name this class and hold its attributes, so both must stay as they are.

    Next come the operands, and then the `varying` ones again, as they are outside the request.
    The rule is added for the former and subtracted for the latter. The request varies only the
    former. A derivative around the request varies both, and so sees only the replacements.
    """

    def __init__(self, original: Any, count: int, varying: Sequence[int]) -> None:
        self.original, self.count, self.varying = original, count, list(varying)

    def __str__(self) -> str:
        return f"Replaced{{{self.original}}}"

    def make_node(self, *inputs: Variable) -> Apply:
        return Apply(self, inputs, [value.type() for value in inputs[: self.count]])

    def perform(self, node: Apply, inputs: Sequence[Any], storage: Any) -> None:
        for cell, value in zip(storage, inputs, strict=False):
            cell[0] = value.copy() if hasattr(value, "copy") else value

    def _restore(self, inputs: Sequence[Variable]) -> tuple[Apply, Apply]:
        """The original node, inside the request and outside it."""
        inner = list(inputs[self.count : -len(self.varying)])
        outer = dict(enumerate(inner)) | dict(
            zip(self.varying, inputs[-len(self.varying) :], strict=True)
        )
        first, second = (
            Apply(self.original, operands, [value.type() for value in inputs[: self.count]])
            for operands in (inner, list(outer.values()))
        )
        return first, second

    def _find_pattern(self, node: Apply) -> list[list[bool]]:
        if hasattr(self.original, "connection_pattern"):
            return list(self.original.connection_pattern(node))
        return [[True] * self.count] * len(node.inputs)

    def connection_pattern(self, node: Apply) -> list[list[bool]]:
        inner, outer = map(self._find_pattern, self._restore(node.inputs))
        places = range(self.count)
        return [
            *([k == j and is_inexact(node.inputs[k]) for j in places] for k in places),
            *(row if k in self.varying else [False] * self.count for k, row in enumerate(inner)),
            *(outer[k] for k in self.varying),
        ]

    def _apply_rule(
        self, node: Apply, values: Sequence[Variable], cotangents: Sequence[Variable]
    ) -> list[Any]:
        terms = _ask_for_terms(node, cotangents)
        rule = Closure.between(terms, node.outputs, [*node.inputs, *cotangents])
        return rule.apply([*values, *rule.captured])

    def pullback(
        self,
        inputs: Sequence[Variable],
        outputs: Sequence[Variable],
        cotangents: Sequence[Variable],
    ) -> list[Variable]:
        inner, outer = (self._apply_rule(n, outputs, cotangents) for n in self._restore(inputs))
        undone = [-outer[k] if _is_term(outer[k]) else outer[k] for k in self.varying]
        is_used = [not isinstance(c.type, gradient.DisconnectedType) for c in cotangents]
        pattern = self.connection_pattern(self.make_node(*inputs))
        terms: list[Variable] = []
        for term, variable, row in zip(
            [*cotangents, *inner, *undone], inputs, pattern, strict=True
        ):
            if not any(map(all, zip(row, is_used, strict=True))):
                terms.append(gradient.disconnected_type())
            elif isinstance(term.type, gradient.DisconnectedType):
                terms.append(zeros_like(variable))
            else:
                terms.append(term)
        return terms


def keep_path(
    op: Op, values: Sequence[Variable], inner: Sequence[Variable], outer: Sequence[Variable]
) -> Sequence[Variable]:
    """`values`, with the derivative that the outputs of `op` have in its `inner` operands."""
    varying = [k for k, v in enumerate(inner) if v is not outer[k] and is_inexact(v)]
    if not (varying and any(map(is_inexact, values))):
        return values
    replaced = Replaced(op, len(values), varying)
    results = replaced.make_node(*values, *inner, *(outer[k] for k in varying)).outputs
    return [new if is_inexact(v) else v for new, v in zip(results, values, strict=True)]


def drop_path(node: Apply, inputs: list[Variable]) -> Sequence[Variable]:
    """For when the derivative has been made."""
    return inputs[: node.op.count]
