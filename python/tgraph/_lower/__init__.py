"""Which builder calls stand for each PyTensor Op."""

from tgraph._lower import arrays, control, elementwise, indexing, linalg, random
from tgraph._lower.registry import find_lowering

__all__ = ["arrays", "control", "elementwise", "find_lowering", "indexing", "linalg", "random"]
