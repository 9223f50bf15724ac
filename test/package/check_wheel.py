"""Checks what a wheel holds: check_wheel.py FILE"""

import sys
import zipfile
from pathlib import Path

MAX_BYTES = 40_000_000
NOTICES = (
    "Boost", "Eigen", "KissFFT", "LLVM", "NumPy", "NumPyRandom", "SLEEF", "libstdcxx", "nanobind",
    "robin_map", "zlib", "zstd",
)  # fmt: skip

path = Path(sys.argv[1])
size = path.stat().st_size
assert size <= MAX_BYTES, f"the wheel takes {size} bytes"
with zipfile.ZipFile(path) as wheel:
    for name in NOTICES:
        assert wheel.getinfo(f"tgraph/notices/{name}.txt").file_size > 500, name
    checkout = bytes(Path(__file__).resolve().parents[2]) + b"/"
    for name in wheel.namelist():
        assert checkout not in wheel.read(name), f"{name} names the folder that it was built in"
print(f"The wheel takes {size / 1e6:.1f} MB.")
