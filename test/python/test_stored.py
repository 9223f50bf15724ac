"""Functions that a release pickled."""

import pickle
from pathlib import Path

import numpy as np
import pytest

import tgraph


@pytest.mark.parametrize("name", ["direct", "mode", "pymc"])
def test_a_function_stored_in_version_1_opens_whole(name):
    stored = Path(__file__).parents[1] / f"Stored/Inputs/version-1/{name}.pickle"
    fn, draws = pickle.loads(stored.read_bytes()), np.random.default_rng(42)
    for total in 10, 17:
        steps, state, draw = fn(x=[1, 2, 4])
        assert (list(steps), state, draw) == ([2, 5, 10.5], total, draws.uniform())
    assert ("tile" in [phase.name for phase in tgraph.explain(fn).phases]) == (name != "direct")
