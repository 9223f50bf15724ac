"""Turns the results of `compare.py` into the tables and the plot of docs/performance.md."""

import argparse
import json
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt

NAMES = {"tgraph": "tgraph", "stanli": "stanli", "numba": "Numba"}


def find_ratio(row: dict[str, Any]) -> float:
    return row["tgraph"]["call"] / min(row[b]["call"] for b in ("stanli", "numba") if b in row)


def print_table(table: dict[str, Any]) -> None:
    backends = [b for b in NAMES if all(b in row for row in table.values())]
    names = " | ".join(NAMES[b] for b in backends)
    print(f"\n| Model | Gradient, µs: {names} | Ratio | Ready, s: {names} |")
    print("|---|" + "--:|" * (2 * len(backends) + 1))
    for model, row in table.items():
        calls = (f"{float(f'{1e6 * row[b]["call"]:.3g}'):g}" for b in backends)
        waits = (f"{float(f'{row[b]["ready"]:.2g}'):g}" for b in backends)
        print("|", " | ".join([f"`{model}`", *calls, f"{find_ratio(row):.2g}", *waits]), "|")


def plot_gains(table: dict[str, Any], path: Path) -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "tgraph"})
    picture, panel = plt.subplots(figsize=(7, 5), layout="constrained")
    models = sorted(table, key=lambda model: -find_ratio(table[model]))
    gains = [1 / find_ratio(table[model]) for model in models]
    bars = panel.barh(models, [gain - 1 for gain in gains], left=1)
    panel.bar_label(bars, [f"{gain:.1f}" for gain in gains], padding=2)
    panel.set(xscale="log", xlim=(min(1, *gains) * 0.9, max(gains) * 1.5))
    panel.set(title="Gradient", xlabel="times faster than the fastest peer")
    picture.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--plot", type=Path, default=Path("docs/models.svg"))
    options = parser.parse_args()
    everything = {}
    for path in options.files:
        table = json.loads(path.read_text())
        print_table(table)
        everything |= table
    plot_gains(everything, options.plot)


if __name__ == "__main__":
    main()
