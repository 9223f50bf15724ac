"""Runs the tools inside the package `tgraph`, without the seconds that importing it takes."""

import ctypes
import importlib.util
import os
import signal
import sys
from pathlib import Path


def main() -> None:
    package = importlib.util.find_spec("tgraph")
    for folder in (package and package.submodule_search_locations) or ():
        for module in Path(folder).glob("_native*.so"):
            # Python's handler would not run until the tool had ended.
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            words = (ctypes.c_char_p * (len(sys.argv) + 1))(*map(os.fsencode, sys.argv))
            runtime = os.fsencode(module.with_name("_libraries"))
            sys.exit(ctypes.CDLL(module).tgraphRunTool(len(sys.argv), words, runtime))
    sys.exit("cannot find tgraph's tools: reinstall pytensor-tgraph")
