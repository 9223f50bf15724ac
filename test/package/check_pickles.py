"""Carries functions to another architecture.

check_pickles.py write FILE PROCESSOR
check_pickles.py read FILE
"""

import pickle
import sys
from pathlib import Path

import numpy as np
import pytensor.tensor as pt

import tgraph

# The longer one's graph is packed.
STEPS = 1, 300


def iterate(x, steps, maths):
    for step in range(steps):
        x = maths.sin(x) + step
    return x


action, path, *processors = sys.argv[1:]
if action == "write":
    x = pt.dvector()
    functions = [
        (steps, tgraph.function([x], iterate(x, steps, pt), tgraph.mode(cpu=cpu)))
        for cpu in ("host", *processors)
        for steps in STEPS
    ]
    Path(path).write_bytes(pickle.dumps(functions))
else:
    point = np.arange(7.0)
    for steps, function in pickle.loads(Path(path).read_bytes()):
        np.testing.assert_allclose(function(point), iterate(point, steps, np))
        assert tgraph.explain(function).cache != "pickle"
