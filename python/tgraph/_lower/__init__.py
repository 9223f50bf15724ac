"""Which builder calls stand for each PyTensor Op."""

from tgraph._lower.registry import find_lowering

__all__ = ["find_lowering"]
