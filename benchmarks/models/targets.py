"""Hold the results of `compare.py --json` against tgraph's targets."""

import json
import sys
from pathlib import Path
from statistics import geometric_mean

# Over the fastest peer in the same run: the geometric mean, and the worst model.
CALLS = {"corpus": (0.15, 0.5), "libraries": (0.15, 0.35), "slow": (0.1, 0.3)}
# Over stanli, which starts from Stan's text, where tgraph must first let PyMC build a graph.
READY_MEAN = 8.0


def main(path: str, corpus: str = "corpus") -> int:
    most_mean, most = CALLS[corpus]
    table = json.loads(Path(path).read_text())
    wrong = [name for name, row in table.items() if not row.pop("right") or len(row) < 2]
    rows = {name: row for name, row in table.items() if name not in wrong}
    calls = {
        name: row["tgraph"]["call"] / min(r["call"] for b, r in row.items() if b != "tgraph")
        for name, row in rows.items()
    }
    ready = [
        row["tgraph"]["ready"] / row["stanli"]["ready"] for row in rows.values() if "stanli" in row
    ]
    worst, mean = max(calls, key=calls.__getitem__), geometric_mean(calls.values())
    met = not wrong and calls[worst] <= most and mean <= most_mean
    summary = f"mean {mean:.2f} ({most_mean}); worst {calls[worst]:.2f}, {worst} ({most})"
    if ready:
        met &= geometric_mean(ready) <= READY_MEAN
        summary += f"; ready {geometric_mean(ready):.0f}x stanli ({READY_MEAN:.0f})"
    print(f"gradient: {summary}; wrong or without a peer: {wrong or 'none'}")
    return int(not met)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
