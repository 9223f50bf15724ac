"""Hold the results of `compare.py --json` against tgraph's targets."""

import json
import sys
from pathlib import Path
from statistics import geometric_mean

# Over the fastest peer that is right. `own` has the peers' tolerances.
MEAN, READY_S = 0.2, 1.0
EACH = {
    ("Ode", "own"): 0.4,
    ("Ode", "library"): 1.0,
    ("Root", "library"): 0.1,
    ("Integral", "own"): 0.02,
}


def main(path: str) -> int:
    missed, ratios = [], []
    for name, row in json.loads(Path(path).read_text()).items():
        peers = [r["call"] for b, r in row.items() if r.get("right") and not b.startswith("tgraph")]
        for (kind, method), most in EACH.items():
            if (
                kind != row["problem"]["kind"]
                or f"tgraph:{method}" not in row["problem"]["backends"]
            ):
                continue
            result = row.get(f"tgraph:{method}", {})
            if not (result.get("right") and peers):
                missed.append(f"{name} {method} wrong or absent")
                continue
            ratio = result["call"] / min(peers)
            ratios += [ratio] * ((kind, method) == ("Ode", "own"))
            if ratio > most or result["ready"] > READY_S:
                ready = f"ready {result['ready']:.2f} s ({READY_S})"
                missed.append(f"{name} {method} {ratio:.3g} ({most}), {ready}")
    mean = geometric_mean(ratios) if ratios else float("inf")
    print(f"equations: mean {mean:.3g} ({MEAN}); missed: {'; '.join(missed) or 'none'}")
    return int(bool(missed) or mean > MEAN)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
