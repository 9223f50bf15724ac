"""A call fits the stack of a small thread."""

import subprocess
import sys

PROGRAM = """
import threading
import numpy as np
import pytensor.tensor as pt
import tgraph

v, data = pt.tensor(shape=(256,)), np.linspace(1, 0, 256)
fn = tgraph.function([v], pt.stack([pt.sort(v * (k + 0.5)) for k in range(200)]))
results = []
threading.stack_size(256 << 10)
thread = threading.Thread(target=lambda: results.extend(fn(data)))
thread.start()
thread.join()
np.testing.assert_allclose(results, np.outer(np.arange(200) + 0.5, data[::-1]))
"""


def test_many_small_arrays_at_once():
    subprocess.run([sys.executable, "-c", PROGRAM], check=True)
