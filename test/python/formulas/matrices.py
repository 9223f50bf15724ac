"""Linear algebra on NumPy arrays of any objects that have arithmetic."""

import numpy as np


def det(m):
    minors = (det(np.delete(m[1:], k, 1)) for k in range(len(m)))
    return sum((-1) ** k * m[0, k] * minor for k, minor in enumerate(minors)) if len(m) else 1


def solve(m, y):
    """Without pivoting."""
    rows = np.column_stack([m, y])
    for k in range(len(m)):
        pivot_row = rows[k] * rows[k, k] ** -1
        rows = rows - rows[:, k, None] * pivot_row
        rows[k] = pivot_row
    return rows[:, len(m) :].reshape(y.shape)


def cholesky(m):
    columns = []
    for k in range(len(m)):
        columns.append(m[:, k] * m[k, k] ** -0.5 * (np.arange(len(m)) >= k))
        m = m - np.outer(columns[-1], columns[-1])
    return np.column_stack(columns)


def inv(m):
    return solve(m, np.eye(len(m), dtype=object))


def block_diag(a, b):
    above, below = (np.zeros((len(x), y.shape[1]), object) for x, y in ((a, b), (b, a)))
    return np.block([[a, above], [below, b]])
