"""save_files.py MODULE FOLDER: writes the module, and an argument for it, in many forms."""

import sys
from pathlib import Path

import numpy as np

text, folder = Path(sys.argv[1]).read_text(), Path(sys.argv[2])
folder.mkdir(exist_ok=True)
(folder / "crlf.mlir").write_text(text, newline="\r\n")
(folder / "bom.mlir").write_text(text, encoding="utf-8-sig", newline="\r\n")
(folder / "utf16.mlir").write_text(text, encoding="utf-16")

matrix = np.arange(6.0).reshape(2, 3)
for version in 2, 3:
    with open(folder / f"version{version}.npy", "wb") as file:
        np.lib.format.write_array(file, matrix, (version, 0))
np.save(folder / "fortran-big-endian.npy", np.asfortranarray(matrix).astype(">f8"))
np.save(folder / "no-rows.npy", matrix[:0])
np.save(folder / "objects.npy", matrix.astype(object))
(folder / "no-bytes.npy").write_bytes(b"")
(folder / "version9.npy").write_bytes(b"\x93NUMPY\x09" + (folder / "version2.npy").read_bytes()[7:])
