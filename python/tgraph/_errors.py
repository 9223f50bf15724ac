"""Exceptions for the failures of compiled code."""

import builtins
import linecache

from numpy.linalg import LinAlgError

Location = tuple[str, int]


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
        if place:
            file, _, line = place.rpartition(":")
            message = f"{message}\n{describe((file, int(line)))}"
        raise (self._classes.get(name) or getattr(builtins, name))(message)
