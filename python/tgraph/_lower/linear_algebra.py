"""Solves, inverses, determinants and factorisations."""

from pytensor.tensor.linalg import inverse, summary
from pytensor.tensor.linalg.constructors import BlockDiagonal
from pytensor.tensor.linalg.decomposition import cholesky, eigen, lu, qr, schur, svd
from pytensor.tensor.linalg.products import Expm
from pytensor.tensor.linalg.solvers import linear_control, lstsq, tridiagonal
from pytensor.tensor.linalg.solvers.general import Solve
from pytensor.tensor.linalg.solvers.psd import CholeskySolve
from pytensor.tensor.linalg.solvers.triangular import SolveTriangular

from tgraph._lower.registry import Op, builds
from tgraph._native import Complex, EigenvalueRegion, Graph, LuForm, MatrixKind, QrMode, Value


def _matrix_kind(op: Op) -> MatrixKind:
    if isinstance(op, SolveTriangular):
        return MatrixKind.UNIT_TRIANGULAR if op.unit_diagonal else MatrixKind.TRIANGULAR
    if isinstance(op, CholeskySolve):
        return MatrixKind.CHOLESKY_FACTOR
    return MatrixKind.__members__.get(op.assume_a.upper(), MatrixKind.GEN)


def _region(op: Op) -> EigenvalueRegion:
    return EigenvalueRegion[str(op.sort).upper()]


@builds(Solve, SolveTriangular, CholeskySolve)
def _solve(graph: Graph, op: Op, a: Value, b: Value) -> Value:
    return graph.solve(a, b, _matrix_kind(op), bool(op.lower))


@builds(tridiagonal.SolveLUFactorTridiagonal)
def _solve_tridiagonal(graph: Graph, op: Op, *inputs: Value) -> Value:
    return graph.solve_factored_tridiagonal(inputs[:-1], inputs[-1], bool(op.transposed))


@builds(lstsq.Lstsq)
def _least_squares(graph: Graph, _: Op, a: Value, b: Value, cutoff: Value) -> list[Value] | None:
    return graph.lstsq(a, b, cutoff) if (a.ndim, b.ndim, cutoff.ndim) == (2, 2, 0) else None


builds(tridiagonal.LUFactorTridiagonal)(lambda graph, _, *bands: graph.tridiagonal_factor(*bands))
builds(linear_control.TRSYL)(lambda graph, _, *matrices: graph.triangular_sylvester(*matrices))
builds(inverse.MatrixInverse)(lambda graph, _, a: graph.inverse(a))
builds(inverse.MatrixPinv)(lambda graph, op, a: graph.pinv(a, bool(op.hermitian)))
builds(inverse.TensorInv)(lambda graph, op, a: graph.tensor_inv(a, op.ind))
builds(lstsq.TensorSolve)(lambda graph, op, a, b: graph.tensor_solve(a, b, op.axes or ()))
builds(summary.SLogDet)(lambda graph, _, a: graph.slogdet(a))
builds(summary.Det)(lambda graph, _, a: graph.det(a))
builds(Expm)(lambda graph, _, a: graph.expm(a))
builds(BlockDiagonal)(lambda graph, _, *blocks: graph.block_diag(blocks))
builds(cholesky.Cholesky)(lambda graph, op, a: graph.cholesky(a, bool(op.lower)))
builds(lu.LUFactor)(lambda graph, _, a: graph.lu_factor(a))
builds(lu.PivotToPermutations)(
    lambda graph, op, x: graph.pivots_to_permutation(x, bool(op.inverse))
)
builds(qr.QR)(lambda graph, op, a: graph.qr(a, QrMode[op.mode.upper()], bool(op.pivoting)))


@builds(lu.LU)
def _lu(graph: Graph, op: Op, a: Value) -> list[Value]:
    form = LuForm.POSITIONS if op.p_indices else LuForm.MATRIX
    return graph.lu(a, LuForm.PERMUTED_LOWER if op.permute_l else form)


@builds(svd.SVD)
def _svd(graph: Graph, op: Op, a: Value) -> list[Value]:
    results = graph.svd(a, bool(op.full_matrices))
    return results if op.compute_uv else results[1:2]


@builds(eigen.Eigh, eigen.Eigvalsh)
def _eigh(graph: Graph, op: Op, a: Value, b: Value | None = None) -> list[Value]:
    if b is None:
        results = graph.eigh(a, bool(op.lower), getattr(op, "driver", None) == "evd")
    else:
        results = graph.generalised_eigh(a, b, bool(op.lower))
    return results if isinstance(op, eigen.Eigh) else results[:1]


@builds(eigen.Eig)
def _eig(graph: Graph, _: Op, a: Value) -> list[Value]:
    parts = graph.eig(a)
    return [graph.join_parts(Complex(*pair)) for pair in (parts[:2], parts[2:])]


@builds(schur.Schur)
def _schur(graph: Graph, op: Op, a: Value) -> list[Value] | None:
    return None if op.output == "complex" else graph.schur(a, _region(op))


@builds(schur.QZ)
def _qz(graph: Graph, op: Op, a: Value, b: Value) -> list[Value] | None:
    if op.complex_output:
        return None
    a, b, real, imaginary, beta, q, z = graph.qz(a, b, _region(op))
    values = [graph.join_parts(Complex(real, imaginary)), beta] if op.return_eigenvalues else []
    return [a, b, *values, q, z]


def build_complex(graph: Graph, op: Op, *operands: Complex) -> Complex | None:
    """The Ops here that take complex matrices."""
    match op:
        case Solve() | SolveTriangular() | CholeskySolve():
            return graph.complex_solve(operands[0], operands[1], _matrix_kind(op), bool(op.lower))
        case cholesky.Cholesky():
            return graph.complex_cholesky(operands[0], bool(op.lower))
        case inverse.MatrixInverse():
            return graph.complex_inverse(*operands)
        case Expm():
            return graph.complex_expm(*operands)
    return None
