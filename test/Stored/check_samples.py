"""check_samples.py REFERENCE FOLDER: fails if an op of the reference is in no sample."""

import re
import sys
from pathlib import Path

reference, folder = map(Path, sys.argv[1:])
ops = re.findall(r"^### `(tgraph\.[\w.]+)`.*\n\s*(.*)", reference.read_text(), re.MULTILINE)
assert ops
stored = {
    name
    for path in folder.rglob("*.mlir")
    for name in re.findall(r"tgraph\.[\w.]+", path.read_text())
}
missing = [
    name for name, summary in ops if "made by lowering" not in summary and name not in stored
]
assert not missing, f"add a sample that has {missing}"
