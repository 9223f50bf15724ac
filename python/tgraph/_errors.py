"""Exceptions for the failures of compiled code."""

import builtins
import contextlib
import linecache
import re
from collections.abc import Iterator

from numpy.linalg import LinAlgError
from pytensor.gradient import NullTypeGradError

Location = tuple[str, int]

_RUN_TIME_BROADCAST = re.compile(r"^shape mismatch: .*(has length 1,|expected 1$)")
_NO_DERIVATIVE = re.compile(r"^(?:(.*):(\d+): )?(.* has no derivative.*)", re.MULTILINE)


class MissingDerivativeError(NullTypeGradError, NotImplementedError):
    """`pytensor.grad` raises one or the other, and some of its callers catch only one."""


class SolverError(ArithmeticError):
    """An equation or an integral could not be solved to its tolerance."""


def describe(location: Location) -> str:
    file, line = location
    source = linecache.getline(file, line).strip()
    return f'The failing operation was made in "{file}", line {line}' + (
        f":\n    {source}" if source else ""
    )


@contextlib.contextmanager
def reporting_missing_derivatives() -> Iterator[None]:
    """Turns that error of the compiler's into the one that `pytensor.grad` would have raised."""
    try:
        yield
    except ValueError as error:
        if not (found := _NO_DERIVATIVE.search(str(error))):
            raise
        file, line, message = found.groups()
        place = f"\n{describe((file, int(line)))}" if file else ""
        raise MissingDerivativeError(message + place) from None


class ExceptionTable:
    """Compiled code knows exceptions by name; this knows their classes.

    Pickled functions name this class and hold its attributes, so both must stay as they are.
    """

    def __init__(self) -> None:
        self._classes: dict[str, type[BaseException]] = {
            "LinAlgError": LinAlgError,
            "SolverError": SolverError,
        }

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
