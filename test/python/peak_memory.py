"""A bound on the memory that one call takes."""

import re
from pathlib import Path


def call_within(megabytes, fn, *arguments):
    def peak():
        return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024

    Path("/proc/self/clear_refs").write_text("5")
    before = peak()
    result = fn(*arguments)
    assert peak() - before < megabytes
    return result
