"""Nodes whose derivatives are not those of the ops that compute them.

This matters only inside a derivative, and only up to its order.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from pytensor import gradient
from pytensor.compile.builders import OpFromGraph
from pytensor.graph.basic import Apply, Constant, Variable
from pytensor.graph.op import Op
from pytensor.graph.utils import MethodNotDefined
from pytensor.scan.op import Scan
from pytensor.tensor.random.type import RandomType
from pytensor.tensor.special import LogSoftmax, Softmax, XLog1PY, XLogY

from tgraph._derivatives.closure import stand_in_for
from tgraph._derivatives.replaced import Replaced
from tgraph._lower.registry import Node
from tgraph._native import Value
from tgraph._types import is_array, is_dense, is_real, zeros_like

if TYPE_CHECKING:
    from tgraph._importer import Importer

type _Body = Callable[[list[Value]], list[Value]]

_RULE_NAMES = ("pullback", "L_op", "grad")
# Their rules are those of the mathematics, which the compiler's improve on.
_KNOWN_AUTHORS = ("pytensor.", "tgraph.", "pymc.distributions.dist_math", "pymc.ode")
_NO_RULE = NotImplementedError, MethodNotDefined


@cache
def _find_author(op_class: type) -> type:
    return next((c for c in op_class.__mro__ if not vars(c).keys().isdisjoint(_RULE_NAMES)), Op)


def _has_own_rule(op: Any) -> bool:
    if core := getattr(op, "core_op", None) or getattr(op, "scalar_op", None):
        return _has_own_rule(core)
    op_class: type = type(op)
    author = _find_author(op_class)
    if isinstance(op, OpFromGraph) and author not in (Softmax, LogSoftmax, XLogY, XLog1PY):
        overrides = op.pullback_overrides, op.pushforward_overrides
        return author is not OpFromGraph or any(o is not None for o in overrides)
    if isinstance(op, Scan) and op.truncate_gradient != -1:
        return True
    return not author.__module__.startswith(_KNOWN_AUTHORS) or isinstance(
        op, gradient.GradClip | gradient.GradScale | Replaced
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


def _seed(variables: Sequence[Variable], positions: Collection[int]) -> list[Any]:
    return [
        v.type() if k in positions else gradient.disconnected_type()
        for k, v in enumerate(variables)
    ]


def _find_reals(variables: Sequence[Variable]) -> list[int]:
    return [k for k, v in enumerate(variables) if is_real(v)]


def _pick(items: Sequence[Any], positions: Sequence[int]) -> list[Any]:
    return [items[k] for k in positions]


class _Rule:
    """The derivatives of the outputs at `positions`, by a node's own rule, on stand-ins.

    The rule sees any other output as disconnected.
    """

    def __init__(self, importer: Importer, node: Node, positions: list[int]) -> None:
        self._importer, self._outer, self.positions = importer, node, positions
        inputs = list(map(stand_in_for, node.inputs))
        self._node: Node = Apply(node.op, inputs, [v.type() for v in node.outputs])
        self._varying = _find_reals(inputs)
        self._cotangents = _seed(node.outputs, positions)
        self._terms = list(node.op.pullback(inputs, self._node.outputs, self._cotangents))

    def _find_tangents(self, seeds: list[Any]) -> list[Any] | None:
        node = self._node
        if isinstance(node.op, gradient.GradClip):
            return seeds
        # Without an override, these would only differentiate their inner graphs.
        has_none = (
            isinstance(node.op, Scan) or getattr(node.op, "pushforward_overrides", True) is None
        )
        if has_none or not self._importer.is_forward:
            return None
        try:
            return list(node.op.pushforward(node.inputs, node.outputs, seeds))
        except _NO_RULE:
            return None

    def _mark_inputs(self, operands: list[Value]) -> Iterator[Value]:
        graph, node = self._importer.graph, self._node
        pattern = getattr(node.op, "connection_pattern", lambda _: None)(node)
        for k in self._varying:
            kind = self._terms[k].type
            if isinstance(kind, gradient.DisconnectedType) or (
                pattern and not any(_pick(pattern[k], self.positions))
            ):
                yield graph.stop_gradient(operands[k])
            elif isinstance(kind, gradient.NullType):
                yield graph.no_derivative(operands[k], kind.why_null)
            else:
                yield operands[k]

    def wrap(self, results: list[Value], order: int) -> list[Value]:
        """Those of `results` that this is for, with `order` derivatives. It may read the others."""
        importer, node = self._importer, self._node
        operands = list(map(importer.declared_value, self._outer.inputs))
        outputs, inputs = _pick(node.outputs, self.positions), _pick(node.inputs, self._varying)

        def make_body(seeds: list[Any], given: list[Any], models: list[Any]) -> _Body:
            images = [
                (image if is_array(image) else zeros_like(model)).astype(model.type.dtype)
                for image, model in zip(given, models, strict=True)
            ]

            def body(arguments: list[Value]) -> list[Value]:
                own = dict(zip(node.outputs, results, strict=True))
                own.update(zip([*outputs, *seeds], arguments, strict=True))
                own.update(zip(node.inputs, operands, strict=True))
                with importer.differentiating(order - 1):
                    return importer.substitute(list(own), list(own.values()), images)

            return body

        cotangents = _pick(self._cotangents, self.positions)
        pullback = make_body(cotangents, _pick(self._terms, self._varying), inputs)
        pushforward, seeds = None, _seed(node.inputs, self._varying)
        if tangents := self._find_tangents(seeds):
            pushforward = make_body(
                _pick(seeds, self._varying), _pick(tangents, self.positions), outputs
            )
        return importer.graph.custom_derivative(
            _pick(results, self.positions), list(self._mark_inputs(operands)), pullback, pushforward
        )


def _ask_for_rule(importer: Importer, node: Node) -> _Rule | None:
    """For the outputs that `pt.grad` would give a cotangent. None if the Op has no rule."""
    used = reals = _find_reals(node.outputs)
    if len(reals) > 1:
        is_used = importer.scope.find_used_outputs(node)
        used = [k for k in reals if is_used[k]] or reals[:1]
    errors = []
    # Some rules cannot do without a cotangent for each output.
    for positions in [used] if used == reals else [used, reals]:
        try:
            return _Rule(importer, node, positions)
        except Exception as error:
            errors.append(error)
    if isinstance(errors[0], _NO_RULE):
        return None
    raise errors[0]


def _wrap(importer: Importer, node: Node, rule: _Rule, results: list[Value]) -> list[Value]:
    """An output that the first derivative does not pass may yet be read by the rule."""
    graph, order = importer.graph, importer.order
    others = [k for k in _find_reals(node.outputs) if k not in rule.positions]
    rules, marked = [rule], list(results)
    # A forward derivative counts twice in the order.
    if others and order - importer.is_forward > 1:
        try:
            rules.append(_Rule(importer, node, others))
        except Exception as error:
            for k in others:
                reason = f"the rule of {node.op} fails for its output {k}, with {error!r}"
                marked[k] = graph.no_derivative(results[k], reason)
    else:
        for k in others:
            marked[k] = graph.stop_gradient(results[k])
    # Two rules may read each other's outputs, to one order less than their own.
    for level in range(1 if len(rules) > 1 else order, order + 1):
        lower = list(marked)
        for each in rules:
            for k, value in zip(each.positions, each.wrap(lower, level), strict=True):
                marked[k] = value
    return marked


def import_with_rules(importer: Importer, node: Node) -> list[Value]:
    graph, op = importer.graph, node.op
    if isinstance(op, gradient.UndefinedGrad) and is_dense(node.inputs[0]):
        return [graph.no_derivative(importer.value(node.inputs[0]), "it is an undefined_grad")]
    if isinstance(op, gradient.ZeroGrad | gradient.DisconnectedGrad) and is_dense(node.inputs[0]):
        return [graph.stop_gradient(importer.value(node.inputs[0]))]
    if not _has_own_rule(op) and (results := importer.lower(node)):
        return results
    rule = _ask_for_rule(importer, node) if _can_state_rule(node) else None
    if rule is None:
        return importer.lower(node) or importer.fall_back(node)
    with importer.differentiating(0):
        results = importer.lower(node) or importer.fall_back(node)
    return _wrap(importer, node, rule, results)
