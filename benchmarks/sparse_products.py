"""The time of a sparse matrix times a vector, over SciPy's."""

import timeit
from collections.abc import Callable
from typing import Any

import numpy as np
import pytensor.sparse as ps
import pytensor.tensor as pt
import scipy.sparse

import tgraph

# The order, and the entries in a row.
SIZES = (2000, 5), (2000, 50), (200_000, 5), (100_000, 100)


def measure(function: Callable[..., Any], *arguments: Any) -> float:
    return min(timeit.repeat(lambda: function(*arguments), number=5, repeat=15)) / 5


def main() -> None:
    rng, x = np.random.default_rng(0), pt.dvector()
    print("| Order | In a row | Format | SciPy, µs | A constant | An argument |")
    print("|--:|--:|---|--:|--:|--:|")
    for order, count in SIZES:
        vector = rng.normal(size=order)
        entries = scipy.sparse.random(order, order, count / order, rng=rng)
        for layout in "csr", "csc":
            matrix, symbol = entries.asformat(layout), ps.matrix(layout)
            constant = tgraph.function([x], ps.dot(ps.as_sparse(matrix), x))
            given = tgraph.function([symbol, x], ps.dot(symbol, x))
            for product in constant(vector), given(matrix, vector):
                np.testing.assert_allclose(product, matrix @ vector, atol=1e-10)
            peer = measure(matrix.dot, vector)
            ratios = measure(constant, vector) / peer, measure(given, matrix, vector) / peer
            cells = " | ".join(f"{ratio:.2f}" for ratio in ratios)
            print(f"| {order:,} | {count} | {layout} | {peer * 1e6:.3g} | {cells} |")


if __name__ == "__main__":
    main()
