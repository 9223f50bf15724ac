"""Compile PyTensor graphs to native code through MLIR.

Importing this package registers ``mode="TGRAPH"``.
"""

from tgraph._fallback import PythonFallbackWarning
from tgraph._inspect import explain, to_mlir
from tgraph._linker import mode
from tgraph._report import Explanation, PhaseReport

__all__ = ["Explanation", "PhaseReport", "PythonFallbackWarning", "explain", "mode", "to_mlir"]
