"""What a compilation did."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class PhaseReport:
    """One step of a compilation: its time, the ops left after it, and the rewrites that fired."""

    name: str
    seconds: float
    ops: int
    rewrites: Mapping[str, int]


@dataclass(frozen=True, repr=False)
class Explanation:
    """The steps of a compilation in order, and the Ops that run in Python. Prints as a table."""

    phases: tuple[PhaseReport, ...]
    fallbacks: tuple[str, ...]

    def __repr__(self) -> str:
        lines = [f"{'phase':<15}{'ms':>9}{'ops':>9}  rewrites"]
        for phase in self.phases:
            by_count = sorted(phase.rewrites.items(), key=lambda item: -item[1])
            fired = ", ".join(f"{name} ({count})" for name, count in by_count)
            lines.append(
                f"{phase.name:<15}{1e3 * phase.seconds:>9.2f}{phase.ops or '':>9}  {fired}".rstrip()
            )
        lines.append(f"{'total':<15}{1e3 * sum(phase.seconds for phase in self.phases):>9.2f}")
        lines.append(f"Python fallbacks: {', '.join(self.fallbacks) or 'none'}")
        return "\n".join(lines)
