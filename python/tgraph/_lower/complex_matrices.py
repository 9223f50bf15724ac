"""Complex linear algebra, on real matrices in which each a + bi is the block [[a, -b], [b, a]]."""

import numpy as np
import pytensor.tensor as pt
from pytensor.tensor.linalg.decomposition.cholesky import Cholesky
from pytensor.tensor.linalg.inverse import MatrixInverse
from pytensor.tensor.linalg.products import Expm
from pytensor.tensor.linalg.solvers.general import Solve
from pytensor.tensor.linalg.solvers.psd import CholeskySolve
from pytensor.tensor.linalg.solvers.triangular import SolveTriangular

from tgraph._lower.complex_parts import Parts, call_complex
from tgraph._lower.primitives import call
from tgraph._lower.registry import Op, Tensor


def _interleave(first: Tensor, second: Tensor) -> Tensor:
    return pt.stack([first, second], 1).reshape([2 * first.shape[0], first.shape[1]])


def _embed(a: Parts) -> Tensor:
    return _interleave(_interleave(*a).T, _interleave(-a.imaginary, a.real).T).T


def _extract(embedded: Tensor) -> Parts:
    return Parts(embedded[::2, ::2], embedded[1::2, ::2])


def _triangle(a: Parts, is_lower: bool, gap: int = 0) -> Parts:
    mask = (
        pt.tri(*a.real.shape, -gap, "bool") if is_lower else ~pt.tri(*a.real.shape, gap - 1, "bool")
    )
    return Parts(*(pt.switch(mask, part, 0) for part in a))


def _adjoint(a: Parts) -> Parts:
    return Parts(a.real.T, -a.imaginary.T)


def _mirror(a: Parts, is_lower: bool, is_hermitian: bool) -> Parts:
    """The whole matrix that one triangle stands for."""
    half, strict = _triangle(a, is_lower), _triangle(a, is_lower, gap=1)
    imaginary = (
        strict.imaginary - strict.imaginary.T
        if is_hermitian
        else half.imaginary + strict.imaginary.T
    )
    return Parts(half.real + strict.real.T, imaginary)


def _solve_embedded(routine: str, factors: list[Tensor], b: Parts) -> Parts:
    x = call(routine, *factors, _interleave(*b))
    return Parts(x[::2], x[1::2])


def _solve_triangular(a: Parts, b: Parts, is_lower: bool, has_unit_diagonal: bool = False) -> Parts:
    """A block on the diagonal is triangular only if it is real, so the rows are scaled first."""
    rest = _triangle(a, is_lower, gap=1)
    if not has_unit_diagonal:
        diagonal = Parts(*(part.diagonal()[:, None] for part in a))
        is_singular = (pt.eq(diagonal.real, 0) & pt.eq(diagonal.imaginary, 0)).any()
        rest = call_complex("div", rest, diagonal)
        b = Parts(
            *(pt.switch(is_singular, np.nan, part) for part in call_complex("div", b, diagonal))
        )
    return _solve_embedded(
        "solve_unit_lower" if is_lower else "solve_unit_upper", [_embed(rest)], b
    )


def _cholesky(a: Parts, is_lower: bool) -> Parts:
    """The lower factor, from either triangle."""
    return _extract(call("cholesky", _embed(_mirror(a, is_lower, is_hermitian=True))))


def _solve_factored(lower: Parts, b: Parts) -> Parts:
    return _solve_triangular(_adjoint(lower), _solve_triangular(lower, b, True), False)


def _solve(op: Op, a: Parts, b: Parts) -> Parts:
    match op:
        case SolveTriangular():
            return _solve_triangular(a, b, op.lower, op.unit_diagonal)
        case CholeskySolve():
            return _solve_factored(a if op.lower else _adjoint(a), b)
        case Solve(assume_a="pos"):
            return _solve_factored(_cholesky(a, op.lower), b)
        case Solve(assume_a="sym" | "her"):
            a = _mirror(a, op.lower, op.assume_a == "her")
        case Solve(assume_a="tridiagonal"):
            a = _triangle(_triangle(a, True, gap=-1), False, gap=-1)
    return _solve_embedded("lu_solve", call("lu_factor", _embed(a)), b)


def expand_matrix_op(op: Op, *operands: Parts) -> Parts | None:
    match op:
        case Solve() | SolveTriangular() | CholeskySolve() if op.b_ndim == 2:
            return _solve(op, *operands)
        case Solve() | SolveTriangular() | CholeskySolve():
            x = _solve(op, operands[0], Parts(*(part[:, None] for part in operands[1])))
            return Parts(*(part[:, 0] for part in x))
        case Cholesky():
            lower = _cholesky(operands[0], op.lower)
            return lower if op.lower else _adjoint(lower)
        case MatrixInverse():
            return _extract(call("lu_inverse", *call("lu_factor", _embed(operands[0]))))
        case Expm():
            return _extract(call("expm", _embed(operands[0])))
    return None
