"""These tests run on a card, or on the double in test/double if that is in LD_LIBRARY_PATH."""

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
        host = np.asarray(array)
        early = self.copy_to_device(np.zeros_like(host))
        return ForeignArray(host, gpu, self.copy_to_device(host), early)

    def copy_to_device(self, host):
        pointer, size = ctypes.c_void_p(host.ctypes.data), ctypes.c_size_t(max(host.nbytes, 1))
        return self.library.tgraphDoubleUpload(pointer, size)


class Card(Double):
    """A test runs as far as its first question that only the double can answer."""

    def __init__(self):
        self.library, context = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p()
        assert self.library.cuInit(0) == 0
        assert self.library.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) == 0
        assert self.library.cuCtxSetCurrent(context) == 0

    def __getitem__(self, name):
        pytest.skip("only the double counts calls of the driver")

    def count(self, action, *arguments):
        action(*arguments)
        return super().count(action, *arguments)

    def setting(self, name, value):
        pytest.skip("only the double fails on request")

    def copy_to_device(self, host):
        address, size = ctypes.c_void_p(), ctypes.c_size_t(max(host.nbytes, 1))
        assert self.library.cuMemAlloc_v2(ctypes.byref(address), size) == 0
        assert self.library.cuMemcpyHtoD_v2(address, ctypes.c_void_p(host.ctypes.data), size) == 0
        return address.value


class ForeignArray:
    """As another library's array on the GPU: it has DLPack, and nothing else.

    A consumer that names no stream reads it too early, and finds zeros.
    """

    CUDA = 2

    def __init__(self, host, gpu, address, early_address):
        self.host, self.gpu, self.address, self.early_address = host, gpu, address, early_address

    def __dlpack_device__(self):
        return self.CUDA, self.gpu

    def __dlpack__(self, stream=-1, **options):
        capsule = self.host.__dlpack__()
        unwrap = ctypes.pythonapi["PyCapsule_GetPointer"]
        unwrap.restype, unwrap.argtypes = ctypes.c_void_p, [ctypes.py_object, ctypes.c_char_p]
        tensor = unwrap(capsule, b"dltensor")
        address = self.early_address if stream == -1 else self.address
        ctypes.c_void_p.from_address(tensor).value = address
        (ctypes.c_int32 * 2).from_address(tensor + 8)[:] = self.__dlpack_device__()
        return capsule


@pytest.fixture(scope="session")
def is_double():
    return hasattr(ctypes.CDLL("libcuda.so.1"), "tgraphDoubleGet")


@pytest.fixture(scope="session")
def double(is_double):
    return Double() if is_double else Card()


@pytest.fixture
def only_double(is_double):
    if not is_double:
        pytest.skip("needs the double")
