"""What a compilation did."""

import html
import shutil
import textwrap
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass

_PLACING = ("place", "place-all")


def render_table(rows: Sequence[Sequence[str]], numbers: Container[int]) -> str:
    """HTML whose first row is the head. The columns in `numbers` line up on the right."""

    def render(row: Sequence[str], tag: str) -> str:
        cells = (
            f'<{tag} style="text-align: {"right" if k in numbers else "left"}">{text}</{tag}>'
            for k, text in enumerate(map(html.escape, row))
        )
        return f"<tr>{''.join(cells)}</tr>"

    head, *body = rows
    return f"<table>{render(head, 'th')}{''.join(render(row, 'td') for row in body)}</table>"


@dataclass(frozen=True)
class PhaseReport:
    """One step of a compilation: its time, the ops left after it, and the rewrites that fired.

    `limits` says where in the user's program the step gave up some speed, and why.
    """

    name: str
    seconds: float
    ops: int
    rewrites: Mapping[str, int]
    limits: tuple[str, ...] = ()


@dataclass(frozen=True, repr=False)
class Explanation:
    """The steps of a compilation in order, and the Ops that run in Python. Shows as a table.

    `cache` is "miss", "hit", "off", or "pickle" for code that came with a pickled function. For
    code that was reused, the phases say what they once did, and have no time.
    """

    phases: tuple[PhaseReport, ...]
    fallbacks: tuple[str, ...]
    cache: str

    @property
    def placement(self) -> tuple[str, ...]:
        """For a GPU: what runs where, why, and how often the host waits."""
        return tuple(line for p in self.phases if p.name in _PLACING for line in p.limits)

    def _rows(self) -> list[tuple[str, str, str, str]]:
        rows = [("phase", "ms", "ops", "rewrites")]
        for phase in self.phases:
            by_count = sorted(phase.rewrites.items(), key=lambda item: -item[1])
            fired = ", ".join(f"{name}\N{NO-BREAK SPACE}({count})" for name, count in by_count)
            time = f"{1e3 * phase.seconds:.2f}" if phase.seconds else ""
            rows.append((phase.name, time, str(phase.ops or ""), fired))
        return [*rows, ("total", f"{1e3 * sum(p.seconds for p in self.phases):.2f}", "", "")]

    def _notes(self) -> list[str]:
        others = [phase for phase in self.phases if phase.name not in _PLACING]
        return [
            *(f"Limit in {phase.name}: {limit}" for phase in others for limit in phase.limits),
            *(f"Placement: {line}" for line in self.placement),
            f"Cache: {self.cache}",
            f"Python fallbacks: {', '.join(self.fallbacks) or 'none'}",
        ]

    def __repr__(self) -> str:
        lines = []
        for name, time, ops, fired in self._rows():
            start = f"{name:<15}{time:>9}{ops:>9}  "
            width = max(shutil.get_terminal_size().columns - len(start), 40)
            for part in textwrap.wrap(
                fired, width, break_on_hyphens=False, break_long_words=False
            ) or [""]:
                lines.append((start + part).replace("\N{NO-BREAK SPACE}", " ").rstrip())
                start = " " * len(start)
        return "\n".join([*lines, *self._notes()])

    def _repr_html_(self) -> str:
        notes = "<br/>".join(map(html.escape, self._notes()))
        return f"{render_table(self._rows(), numbers=(1, 2))}<p>{notes}</p>"
