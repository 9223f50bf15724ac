"""Where a compilation looks for code that already exists."""

import os
from contextvars import ContextVar

import pytensor

from tgraph import _native

_DEFAULT_MEGABYTES = 1024

# The code that came with the pickle that is being loaded.
pickled_code: ContextVar[bytes] = ContextVar("pickled_code", default=b"")


def open_cache() -> _native.Cache | None:
    setting = os.environ.get("TGRAPH_CACHE_MB") or str(_DEFAULT_MEGABYTES)
    if not setting.isdecimal():
        raise ValueError(f"TGRAPH_CACHE_MB must be a whole number of megabytes, not {setting!r}")
    if int(setting) == 0:
        return None
    folder = os.path.join(pytensor.config.base_compiledir, "tgraph")
    return _native.Cache(os.fsencode(folder), min(int(setting) << 20, 1 << 62))
