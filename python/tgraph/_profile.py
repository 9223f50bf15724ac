"""Where the time of a function's calls goes."""

import html
import sys
from pathlib import Path
from typing import IO, NamedTuple

from pytensor.compile.debug.profiling import ProfileStats

from tgraph import _native
from tgraph._report import render_table

_SHOWN_PARTS = 20
_HEAD = ("share", "\N{MICRO SIGN}s", "runs", "work", "variables", "line")
_NUMBER_COLUMNS = 3


class ProfilePart(NamedTuple):
    """A loop, a routine or a stretch of small ops, with its seconds and runs in a mean call.

    `variables` are the named ones that it serves, and `place` is ``file:line``. Both may be empty.
    """

    work: str
    variables: str
    place: str
    seconds: float
    runs: float


class Profile(ProfileStats):
    """PyTensor's `ProfileStats`, with the parts of tgraph's code. Shows as a table.

    Pickled functions name this class, so it must stay where it is.
    """

    def reset(self) -> None:
        super().reset()
        _get_totals(self).clear()

    @property
    def parts(self) -> list[ProfilePart]:
        """The longest first."""
        calls = max(self.fct_callcount, 1)
        parts = (
            ProfilePart(work, variables, place, seconds / calls, runs / calls)
            for (work, variables, place), (seconds, runs) in _get_totals(self).items()
        )
        return sorted(parts, key=lambda part: -part.seconds)

    def _rows(self, count: int) -> list[tuple[str, ...]]:
        parts = self.parts
        total = sum(part.seconds for part in parts) or 1
        rows = [
            (part.seconds, f"{part.runs:.0f}", part.work, part.variables, Path(part.place).name)
            for part in parts[:count]
        ]
        if rest := parts[count:]:
            rows.append((sum(part.seconds for part in rest), "", f"{len(rest)} more", "", ""))
        return [_HEAD, *((f"{s / total:.1%}", f"{1e6 * s:.2f}", *cells) for s, *cells in rows)]

    def _heading(self) -> str:
        calls, name = self.fct_callcount, f"{self.message}: " if self.message else ""
        whole, own = self.fct_call_time / max(calls, 1), sum(part.seconds for part in self.parts)
        return (
            f"{name}{calls} calls of {1e6 * whole:.2f} \N{MICRO SIGN}s, "
            f"with {1e6 * own:.2f} in these parts."
        )

    def _format(self, count: int) -> str:
        rows = self._rows(count)
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = (
            "  ".join(
                cell.rjust(width) if k < _NUMBER_COLUMNS else cell.ljust(width)
                for k, (cell, width) in enumerate(zip(row, widths, strict=True))
            ).rstrip()
            for row in rows
        )
        return "\n".join([self._heading(), *lines])

    def summary(
        self,
        file: IO[str] | None = None,
        n_ops_to_print: int = _SHOWN_PARTS,
        n_apply_to_print: int = _SHOWN_PARTS,
    ) -> None:
        """Prints the table, with as many parts as the larger of the two counts."""
        print(self._format(max(n_ops_to_print, n_apply_to_print)), file=file or sys.stderr)

    def __repr__(self) -> str:
        return self._format(_SHOWN_PARTS)

    def _repr_html_(self) -> str:
        table = render_table(self._rows(_SHOWN_PARTS), range(_NUMBER_COLUMNS))
        return f"<p>{html.escape(self._heading())}</p>{table}"


def _get_totals(profile: ProfileStats) -> dict[tuple[str, str, str], tuple[float, int]]:
    totals: dict[tuple[str, str, str], tuple[float, int]] = vars(profile).setdefault("_totals", {})
    return totals


def add_times(vm: _native.Callable, profile: ProfileStats) -> None:
    """PyTensor calls this after each call of a function that has a profile."""
    # PyTensor or the user made this object, and may hold it already.
    if type(profile) is ProfileStats:
        profile.__class__ = Profile
    totals = _get_totals(profile)
    for work, variables, place, seconds, runs in vm.take_times():
        earlier_seconds, earlier_runs = totals.get((work, variables, place), (0.0, 0))
        totals[work, variables, place] = earlier_seconds + seconds, earlier_runs + runs
