"""Which builder calls stand for each PyTensor Op."""

# Nearly every graph needs these. The registry imports the other families when it meets their Ops.
from tgraph._lower import arrays, batches, control, elementwise, indexing, positions, searching  # noqa: F401
from tgraph._lower.registry import find_lowering

__all__ = ["find_lowering"]
