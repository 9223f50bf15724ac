"""``pytest -p tgraph.testing`` makes ``"TGRAPH"`` PyTensor's default mode for a test suite."""

import tgraph

tgraph.set_default()
