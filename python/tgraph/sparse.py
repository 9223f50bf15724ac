"""Solves and determinants for sparse matrices that are symmetric and positive definite.

A matrix is one of PyTensor's or of SciPy's, with both its triangles stored. Those that are the same
variable share a factor. One that is not positive definite gives NaN.
"""

from typing import Any

import numpy as np
import pytensor.tensor as pt
import scipy.sparse
from pytensor.graph.basic import Variable
from pytensor.sparse import as_sparse_variable

from tgraph._solvers.ops import SparseLogDet, SparseSolve
from tgraph._types import has_native_entries, is_complex, is_sparse

__all__ = ["logdet", "solve"]


def _as_matrix(matrix: Any) -> Any:
    if scipy.sparse.issparse(matrix):
        return _as_matrix(as_sparse_variable(scipy.sparse.csr_matrix(matrix)))
    if not (isinstance(matrix, Variable) and is_sparse(matrix) and has_native_entries(matrix)):
        kind = matrix.type if isinstance(matrix, Variable) else type(matrix).__name__
        raise TypeError(f"expected a real sparse matrix in CSR or CSC format, not {kind}")
    return matrix


def _get_dtype(*operands: Any) -> str:
    return np.result_type(np.float32, *(operand.type.dtype for operand in operands)).name


def solve(matrix: Any, b: Any) -> Any:
    """The `x` for which `matrix @ x` is `b`, a dense vector or matrix."""
    matrix, b = _as_matrix(matrix), pt.as_tensor(b)
    if is_sparse(b) or is_complex(b) or b.ndim not in (1, 2):
        raise TypeError(f"b must be a real dense vector or matrix, but is {b.type}")
    columns = b[:, None] if b.ndim == 1 else b
    x = SparseSolve(columns.type.clone(dtype=_get_dtype(matrix, b)))(matrix, columns)
    return x[:, 0] if b.ndim == 1 else x


def logdet(matrix: Any) -> Any:
    """The logarithm of the determinant."""
    matrix = _as_matrix(matrix)
    return SparseLogDet(pt.TensorType(_get_dtype(matrix), ()))(matrix)
