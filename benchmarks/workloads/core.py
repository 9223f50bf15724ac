"""The `Workload` record."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from pytensor.graph.basic import Variable

Sampler = Callable[[], list[np.ndarray]]


@dataclass(frozen=True)
class Workload:
    """Everything needed to compile, call and verify one function.

    `args` have exactly the types of `inputs`, so `trust_input=True` is safe.
    Random workloads set `check`, which calls the compiled function and raises
    `AssertionError` if its draws are off; the others are compared with a reference.
    `rewrite_reference` is false where rewriting is too slow to use for that reference.
    """

    inputs: list[Variable]
    outputs: list[Variable]
    args: list[np.ndarray]
    updates: dict[Variable, Variable] = field(default_factory=dict)
    check: Callable[[Sampler], None] | None = None
    rewrite_reference: bool = True


def require(condition: bool | np.bool_, message: str) -> None:
    """Like `assert`, but also active under `python -O`."""
    if not condition:
        raise AssertionError(message)
