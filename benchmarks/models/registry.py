"""The table of posteriors, and their data."""

import json
import os
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import simulated

Data = SimpleNamespace


@dataclass(frozen=True)
class Posterior:
    declare: Callable[[Data], None]
    data_set: str
    stan: str
    # False where the two libraries map a simplex to free numbers in different ways.
    same_space: bool

    def data(self) -> dict[str, Any]:
        folder = os.environ.get("POSTERIORDB_DATA")
        if not folder:
            columns = getattr(simulated, self.data_set)(np.random.default_rng(0))
            return {name: np.asarray(column).tolist() for name, column in columns.items()}
        with zipfile.ZipFile(Path(folder) / f"{self.data_set}.json.zip") as archive:
            return json.loads(archive.read(f"{self.data_set}.json"))

    def model(self) -> Any:
        import pymc as pm

        arrays = {k: np.array(v) if isinstance(v, list) else v for k, v in self.data().items()}
        with pm.Model() as model:
            self.declare(Data(**arrays))
        return model


@dataclass(frozen=True)
class LibraryModel:
    """A model that a library builds. It has no version for Stan."""

    model: Callable[[], Any]
    stan = None
    same_space = False


POSTERIORS: dict[str, Posterior | LibraryModel] = {}


def library_model(build: Callable[[], Any]) -> Callable[[], Any]:
    POSTERIORS[build.__name__] = LibraryModel(build)
    return build


def posterior(data_set: str, stan: str, same_space: bool = True) -> Callable[..., None]:
    def register(declare: Callable[[Data], None]) -> None:
        POSTERIORS[declare.__name__] = Posterior(declare, data_set, stan, same_space)

    return register
