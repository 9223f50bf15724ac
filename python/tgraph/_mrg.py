"""The generator of Theano's and Aesara's MRG streams, as a NumPy bit generator."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from tgraph import _native


class MRG31k3p(np.random.BitGenerator):
    """L'Ecuyer and Touzin's combined recurrence. Use it as `np.random.Generator(MRG31k3p(seed))`.

    `state["state"]` is the six words of an MRG stream. `Generator.random` then gives that stream's
    uniform numbers, which have 31 bits.
    """

    def __init__(self, seed: Any = None) -> None:
        super().__init__(seed)
        self._native = _native.Mrg31k3p(self)
        words = self.seed_seq.generate_state(6)
        moduli = np.repeat(_native.Mrg31k3p.MODULI, 3)
        self._native.words = (1 + words % (moduli - 1)).tolist()

    @property
    def state(self) -> Mapping[str, Any]:
        return {"bit_generator": type(self).__name__, "state": self._native.words}

    @state.setter
    def state(self, value: Any) -> None:
        if value["bit_generator"] != type(self).__name__:
            raise ValueError(f"this is not the state of an {type(self).__name__}")
        self._native.words = [int(word) for word in value["state"]]
