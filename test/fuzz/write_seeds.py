"""write_seeds.py FOLDER: starts each fuzzer's corpus, from the lit tests and from NumPy."""

import io
import re
import sys
from pathlib import Path

import numpy as np

# In the order of Arguments.cpp, which reads the type from the last byte.
DTYPES = ["f8", "f4", "?", "i1", "i8", ">u2"]


def cut_functions():
    for path in sorted(Path(__file__).parents[1].rglob("*.mlir")):
        text = re.sub(r" *//.*", "", path.read_text())
        aliases = "".join(re.findall(r"^!.*\n", text, re.MULTILINE))
        for function in re.finditer(r"^( *)func.func.*\n(?:.*\n)*?\1}", text, re.MULTILINE):
            yield (aliases + function[0]).encode()


def write_arrays():
    for number, dtype in enumerate(DTYPES):
        for rank in range(4):
            array, file = np.ones((2, 3, 1)[:rank], dtype, order="F"), io.BytesIO()
            np.save(file, array)
            for content in file.getvalue(), str(array.tolist()).lower().encode():
                yield content + bytes([4 * number + rank])


for name, seeds in ("modules", cut_functions()), ("arguments", write_arrays()):
    folder = Path(sys.argv[1], name)
    folder.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (folder / f"seed-{number}").write_bytes(seed)
