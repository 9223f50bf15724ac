"""Turns the results of `compare.py` into the tables and plots of docs/performance.md."""

import argparse
from pathlib import Path

import matplotlib.pyplot as plt
from compare import PEERS
from targets import AGAINST_PEERS, HUGE, Results, figure, read_results

NODES = {"large_likelihood": 323_385, "irregular_dag": 2000}
NAMES = {
    "NUMBA": "Numba",
    "CVM": "C",
    "JAX": "JAX",
    "TGRAPH": 'mode="TGRAPH"',
    "DIRECT": "tgraph.function",
}
COLOURS = {
    "NUMBA": "tab:gray",
    "CVM": "tab:olive",
    "JAX": "tab:purple",
    "TGRAPH": "tab:blue",
    "DIRECT": "tab:red",
}
TITLES = {"compile_s": "Cold compile", "call_s": "Call"}


def show(seconds: float) -> str:
    unit, factor = next(
        pair
        for pair in (("s", 1), ("ms", 1e3), ("µs", 1e6))
        if seconds * pair[1] >= 1 or pair[0] == "µs"
    )
    return f"{seconds * factor:.3g} {unit}"


def print_row(case: str, *cells: str) -> None:
    print(f"| `{case}` |", " | ".join(cells), "|")


def find_best_peer(results: Results, case: str, key: str, run: str = "cold") -> tuple[float, str]:
    return min((value, peer) for peer in PEERS if (value := figure(results, case, peer, key, run)))


def print_against_peers(results: Results) -> None:
    for title, key, run in [
        ("Cold compile", "compile_s", "cold"),
        ("Warm compile", "compile_s", "warm"),
        ("Call", "call_s", "cold"),
    ]:
        print(f"\n| Workload | {title} | Fastest peer | Ratio |\n|---|--:|--:|--:|")
        for case in AGAINST_PEERS:
            own = figure(results, case, "TGRAPH", key, run)
            best, peer = find_best_peer(results, case, key, run)
            print_row(case, show(own), f"{show(best)}, {NAMES[peer]}", f"{own / best:.2g}")
    print("\n| Workload | Peak MB | Leanest peer |\n|---|--:|--:|")
    for case in AGAINST_PEERS:
        best, peer = find_best_peer(results, case, "peak_rss_mb")
        own = figure(results, case, "TGRAPH", "peak_rss_mb")
        print_row(case, f"{own:.0f}", f"{best:.0f}, {NAMES[peer]}")


def print_huge(results: Results) -> None:
    print("\n| Graph | Building it | `tgraph.function` | The mode | Peak MB | Call |")
    print("|---|--:|--:|--:|--:|--:|")
    for case in (case for pair in HUGE.items() for case in reversed(pair)):
        cells = [show(figure(results, case, "DIRECT", "build_s"))]
        for backend in "DIRECT", "TGRAPH":
            compiling, building = (
                figure(results, case, backend, key) for key in ("compile_s", "build_s")
            )
            cells.append(f"{show(compiling)} ({compiling / building:.2f})")
        cells += [
            f"{figure(results, case, 'DIRECT', 'peak_rss_mb'):.0f}",
            show(figure(results, case, "DIRECT", "call_s")),
        ]
        print_row(case, *cells)


def plot_ratios(results: Results, path: Path) -> None:
    picture, panels = plt.subplots(1, 2, figsize=(9, 4), sharey=True, layout="constrained")
    cases = list(AGAINST_PEERS)[::-1]
    for panel, (key, title) in zip(panels, TITLES.items(), strict=True):
        gains = [
            find_best_peer(results, c, key)[0] / figure(results, c, "TGRAPH", key) for c in cases
        ]
        panel.bar_label(
            panel.barh(cases, [gain - 1 for gain in gains], left=1),
            [f"{g:.3g}" for g in gains],
            padding=2,
        )
        panel.set(
            xscale="log",
            xlim=(min(1, *gains) * 0.9, max(gains) * 2),
            title=title,
            xlabel="times faster than the fastest peer",
        )
    picture.savefig(path, metadata={"Date": None})


def plot_sizes(results: Results, path: Path) -> None:
    picture, panels = plt.subplots(1, 2, figsize=(9, 3.5), sharey=True, layout="constrained")
    for panel, (workload, nodes) in zip(panels, NODES.items(), strict=True):
        for backend, name in NAMES.items():
            points = sorted(
                (nodes * result["scale"], seconds)
                for (case, own), result in results.items()
                if (result["workload"], own) == (workload, backend)
                and (seconds := figure(results, case, own, "compile_s"))
            )
            if points:
                panel.loglog(*zip(*points, strict=True), "o-", label=name, color=COLOURS[backend])
        panel.set(title=workload, xlabel="nodes")
        panel.legend(fontsize="small")
    panels[0].set(ylabel="cold compile, seconds")
    picture.savefig(path, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--plots", type=Path, default=Path("docs"), help="the folder for the plots")
    options = parser.parse_args()
    results = read_results(options.files)
    print_against_peers(results)
    print_huge(results)
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "tgraph"})
    plot_ratios(results, options.plots / "ratios.svg")
    plot_sizes(results, options.plots / "sizes.svg")


if __name__ == "__main__":
    main()
