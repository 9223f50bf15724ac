"""Nodes whose derivatives are not those of the ops that compute them.

This matters only inside a derivative, and only up to its order.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from pytensor import gradient
from pytensor.compile.builders import OpFromGraph
from pytensor.graph.basic import Apply, Constant, Variable
from pytensor.graph.op import Op
from pytensor.graph.utils import MethodNotDefined
from pytensor.scan.op import Scan
from pytensor.tensor.random.type import RandomType
from pytensor.tensor.special import LogSoftmax, Softmax

from tgraph._lower.registry import Node
from tgraph._native import Value
from tgraph._types import is_array, is_dense, is_real

if TYPE_CHECKING:
    from tgraph._importer import Importer

type _Body = Callable[[list[Value]], list[Value]]

_RULE_NAMES = ("pullback", "L_op", "grad")


@cache
def _find_author(op_class: type) -> type:
    return next((c for c in op_class.__mro__ if not vars(c).keys().isdisjoint(_RULE_NAMES)), Op)


def _has_own_rule(op: Any) -> bool:
    if core := getattr(op, "core_op", None) or getattr(op, "scalar_op", None):
        return _has_own_rule(core)
    op_class: type = type(op)
    author = _find_author(op_class)
    if isinstance(op, OpFromGraph) and author not in (Softmax, LogSoftmax):
        overrides = op.pullback_overrides, op.pushforward_overrides
        return author is not OpFromGraph or any(o is not None for o in overrides)
    if isinstance(op, Scan) and op.truncate_gradient != -1:
        return True
    return not author.__module__.startswith(("pytensor.", "tgraph.")) or isinstance(
        op, gradient.GradClip | gradient.GradScale
    )


def _can_state_rule(node: Node) -> bool:
    """A rule is on real arrays. Any other value that may vary could not be accounted for."""
    return (
        any(map(is_real, node.outputs))
        and any(map(is_real, node.inputs))
        and all(
            is_array(v)
            or isinstance(v.type, RandomType)
            or (v in node.inputs and (isinstance(v, Constant) or not (v.owner or is_dense(v))))
            for v in (*node.inputs, *node.outputs)
        )
    )


def _seed(variables: Sequence[Variable]) -> list[Any]:
    return [v.type() if is_real(v) else gradient.disconnected_type() for v in variables]


def _ask(rule: Callable[..., Any], node: Node, seeds: list[Any]) -> list[Any] | None:
    try:
        return list(rule(node.inputs, node.outputs, seeds))
    except (NotImplementedError, MethodNotDefined):
        return None


class _Rule:
    """A node's own derivatives, on stand-ins for its variables."""

    def __init__(self, importer: Importer, node: Node) -> None:
        self._importer, self._outer = importer, node
        inputs = [v if isinstance(v, Constant) else v.type() for v in node.inputs]
        self._node: Node = Apply(node.op, inputs, [v.type() for v in node.outputs])
        self._cotangents, self._tangents = _seed(node.outputs), _seed(inputs)
        self.terms = _ask(node.op.pullback, self._node, self._cotangents)

    def _find_tangents(self) -> list[Any] | None:
        op = self._node.op
        if isinstance(op, gradient.GradClip):
            return self._tangents
        # Without an override, these would only differentiate their inner graphs.
        has_none = isinstance(op, Scan) or getattr(op, "pushforward_overrides", True) is None
        if has_none or not self._importer.is_forward:
            return None
        return _ask(op.pushforward, self._node, self._tangents)

    def wrap(self, results: list[Value]) -> list[Value]:
        importer, graph, node = self._importer, self._importer.graph, self._node
        operands = list(map(importer.declared_value, self._outer.inputs))
        floats = [k for k, v in enumerate(node.outputs) if is_real(v)]
        varying = [k for k, v in enumerate(node.inputs) if is_real(v)]
        assert self.terms is not None
        terms, tangents = self.terms, self._find_tangents()

        def make_body(seeds: list[Any], given: list[Any], models: list[Any]) -> _Body:
            images = [
                (image if is_array(image) else model.zeros_like()).astype(model.type.dtype)
                for image, model in zip(given, models, strict=True)
            ]

            def body(arguments: list[Value]) -> list[Value]:
                own = dict(zip(node.outputs, results, strict=True))
                own.update(
                    zip([*(node.outputs[k] for k in floats), *seeds], arguments, strict=True)
                )
                own.update(zip(node.inputs, operands, strict=True))
                with importer.differentiating(importer.order - 1):
                    return importer.substitute(list(own), list(own.values()), images)

            return body

        def pick(items: Sequence[Any], positions: list[int]) -> list[Any]:
            return [items[k] for k in positions]

        pattern = getattr(node.op, "connection_pattern", lambda _: None)(node)
        inputs = []
        for k in varying:
            if isinstance(terms[k].type, gradient.DisconnectedType) or (
                pattern and not any(pattern[k])
            ):
                inputs.append(graph.stop_gradient(operands[k]))
            elif isinstance(terms[k].type, gradient.NullType):
                inputs.append(graph.no_derivative(operands[k], terms[k].type.why_null))
            else:
                inputs.append(operands[k])
        pullback = make_body(
            pick(self._cotangents, floats), pick(terms, varying), pick(node.inputs, varying)
        )
        pushforward = None
        if tangents:
            pushforward = make_body(
                pick(self._tangents, varying), pick(tangents, floats), pick(node.outputs, floats)
            )
        wrapped = graph.custom_derivative(pick(results, floats), inputs, pullback, pushforward)
        return list((dict(enumerate(results)) | dict(zip(floats, wrapped, strict=True))).values())


def import_with_rules(importer: Importer, node: Node) -> list[Value]:
    graph, op = importer.graph, node.op
    if isinstance(op, gradient.UndefinedGrad) and is_dense(node.inputs[0]):
        return [graph.no_derivative(importer.value(node.inputs[0]), "it is an undefined_grad")]
    if isinstance(op, gradient.ZeroGrad | gradient.DisconnectedGrad) and is_dense(node.inputs[0]):
        return [graph.stop_gradient(importer.value(node.inputs[0]))]
    if not _has_own_rule(op) and (results := importer.lower(node)):
        return results
    rule = _Rule(importer, node) if _can_state_rule(node) else None
    if rule is None or rule.terms is None:
        return importer.lower(node) or importer.fall_back(node)
    with importer.differentiating(0):
        results = importer.lower(node) or importer.fall_back(node)
    return rule.wrap(results)
