import contextlib

import pytest
from random_graphs.compare import Case, NoReference


@pytest.mark.parametrize(("first", "differentiates"), [(0, False), (100, False), (200, True)])
def test_random_graphs_match_the_python_linker(double, is_double, first, differentiates):
    launches, compared = is_double and double["launches"], 0
    for seed in range(first, first + 100):
        with contextlib.suppress(NoReference):
            case = Case.of(seed, differentiates=differentiates, device="cuda")
            assert case.find_difference() is None, case.shrink().report()
            compared += 1
    assert compared > 50
    assert not is_double or double["launches"] - launches > compared
