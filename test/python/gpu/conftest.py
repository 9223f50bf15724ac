"""These tests run on the double in test/double, which must come first in LD_LIBRARY_PATH."""

import contextlib
import ctypes
import gc
from collections import Counter

import numpy as np
import pytest

COUNTERS = (
    "launches", "waits", "modules", "streams", "allocations", "uploads", "uploaded bytes",
    "downloads", "downloaded bytes", "gemm", "trsm", "potrf", "getrf", "convolve",
)  # fmt: skip


class Double:
    def __init__(self):
        self.library = ctypes.CDLL("libcuda.so.1")
        self.library.tgraphDoubleGet.restype = ctypes.c_int64
        self.library.tgraphDoubleUpload.restype = ctypes.c_void_p

    def __getitem__(self, name):
        return self.library.tgraphDoubleGet(name.encode())

    def count_live_bytes(self):
        gc.collect()
        return self["bytes"]

    def count(self, action, *arguments):
        """What the driver was asked to do during a call."""
        before = {name: self[name] for name in COUNTERS}
        action(*arguments)
        return Counter({name: self[name] - before[name] for name in COUNTERS})

    @contextlib.contextmanager
    def setting(self, name, value):
        self.library.tgraphDoubleSet(name.encode(), ctypes.c_int64(value))
        try:
            yield
        finally:
            self.library.tgraphDoubleSet(name.encode(), ctypes.c_int64(0))

    def upload(self, array, gpu=0):
        return ForeignArray(self.library, np.asarray(array), gpu)


class ForeignArray:
    """As another library's array on the GPU: it has DLPack, and nothing else."""

    CUDA = 2

    def __init__(self, library, host, gpu):
        self.host, self.gpu = host, gpu
        pointer, size = ctypes.c_void_p(host.ctypes.data), ctypes.c_size_t(max(host.nbytes, 1))
        self.address = library.tgraphDoubleUpload(pointer, size)

    def __dlpack_device__(self):
        return self.CUDA, self.gpu

    def __dlpack__(self, **options):
        capsule = self.host.__dlpack__()
        unwrap = ctypes.pythonapi["PyCapsule_GetPointer"]
        unwrap.restype, unwrap.argtypes = ctypes.c_void_p, [ctypes.py_object, ctypes.c_char_p]
        tensor = unwrap(capsule, b"dltensor")
        ctypes.c_void_p.from_address(tensor).value = self.address
        (ctypes.c_int32 * 2).from_address(tensor + 8)[:] = self.__dlpack_device__()
        return capsule


@pytest.fixture(scope="session")
def double():
    return Double()
