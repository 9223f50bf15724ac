"""Exceptions for the failures of compiled code."""

import builtins
import linecache
import re

from numpy.linalg import LinAlgError

Location = tuple[str, int]

_RUN_TIME_BROADCAST = re.compile(r"^shape mismatch: .*(has length 1,|expected 1$)")


def describe(location: Location) -> str:
    file, line = location
    source = linecache.getline(file, line).strip()
    return f'The failing operation was made in "{file}", line {line}' + (
        f":\n    {source}" if source else ""
    )


class ExceptionTable:
    """Compiled code knows exceptions by name; this knows their classes."""

    def __init__(self) -> None:
        self._classes: dict[str, type[BaseException]] = {"LinAlgError": LinAlgError}

    def name(self, exception: type[BaseException]) -> str:
        name = exception.__name__
        while self._classes.setdefault(name, getattr(builtins, name, exception)) is not exception:
            name += "'"
        return name

    def raise_failure(self, name: str, message: str, place: str) -> None:
        if _RUN_TIME_BROADCAST.search(message):
            message += ". Runtime broadcasting not allowed: declare that the axis has length 1."
        if place:
            file, _, line = place.rpartition(":")
            message = f"{message}\n{describe((file, int(line)))}"
        raise (self._classes.get(name) or getattr(builtins, name))(message)
