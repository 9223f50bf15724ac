"""Hold the results of `compare.py --json` against tgraph's targets."""

import json
import sys
from pathlib import Path
from statistics import geometric_mean

# Over the better of JAX and PyTensor's differentiation: the geometric mean, and the worst problem.
TARGETS = {"ready": (0.7, 1.1), "call": (0.4, 1.0)}
EXTRA_MB = 120


def main(path: str) -> int:
    table = json.loads(Path(path).read_text())
    bad = [
        name
        for name, row in table.items()
        if not row.pop("right") or "tgraph" not in row or len(row) < 2
    ]
    if bad:
        print(f"wrong, failed or without a peer: {', '.join(bad)}")
        return 1
    memory = max(row["tgraph"]["extra_mb"] for row in table.values())
    met, parts = memory <= EXTRA_MB, [f"memory {memory:.0f} MB ({EXTRA_MB})"]
    for key, (most_mean, most) in TARGETS.items():
        ratios = {
            name: row["tgraph"][key] / min(r[key] for b, r in row.items() if b != "tgraph")
            for name, row in table.items()
        }
        worst, mean = max(ratios, key=ratios.__getitem__), geometric_mean(ratios.values())
        met &= mean <= most_mean and ratios[worst] <= most
        parts.append(
            f"{key} mean {mean:.2f} ({most_mean}), worst {ratios[worst]:.2f}, {worst} ({most})"
        )
    print("; ".join(parts))
    return int(not met)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
