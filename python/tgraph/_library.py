"""Compiling a graph for programs that have no Python."""

import os
from collections.abc import Sequence
from pathlib import Path

from pytensor.compile.mode import Mode
from pytensor.graph.basic import Variable

from tgraph import _native
from tgraph._compile import import_named
from tgraph._linker import get_own_mode
from tgraph._requests import Request


def compile_library(
    inputs: Sequence[Variable],
    outputs: Variable | Sequence[Variable],
    path: str | os.PathLike[str],
    *,
    mode: str | Mode | None = None,
) -> None:
    """Writes the shared library `path`, such as "libmodel.so", and "model.h" beside it.

    Its function is ``model_main``. Shared variables become arguments that follow `inputs`. `mode`
    may be a variant from `tgraph.mode`, which can name any processor.
    """
    chosen = get_own_mode(mode)
    query, linker = chosen.provided_optimizer, chosen.linker
    request = Request(tuple(query.include), tuple(query.exclude))
    importer = import_named(inputs, outputs, request)
    options = linker.make_options(*request.phase_tags())
    runtime = Path(_native.__file__).with_name("_libraries")
    _native.write_shared_library(importer.graph, options, os.fsencode(path), os.fsencode(runtime))
