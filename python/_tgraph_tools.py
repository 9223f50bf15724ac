"""Starts the tools inside the package `tgraph`, without the seconds that importing it takes."""

import importlib.util
import os
import sys
from pathlib import Path


def main() -> None:
    package = importlib.util.find_spec("tgraph")
    for folder in (package and package.submodule_search_locations) or ():
        if (program := Path(folder, "_tools/bin/tgraph-tools")).exists():
            os.execv(program, sys.argv)
    sys.exit("cannot find tgraph's tools: reinstall pytensor-tgraph")
