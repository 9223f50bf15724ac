"""Times `tgraph.function` on graphs that have made compilers quadratic, at two sizes each."""

import argparse
import functools
import operator
import os
from collections.abc import Callable
from typing import Any

import pytensor
import pytensor.tensor as pt
from pytensor.conditional.op import ifelse

import tgraph

type Family = Callable[[Any, int], Any]
FAMILIES: dict[str, tuple[Family, int, int]] = {}


def family(small: int, large: int) -> Callable[[Family], None]:
    return lambda build: FAMILIES.update({build.__name__: (build, small, large)})


@family(1000, 10_000)
def wide(v: Any, outputs: int) -> Any:
    x = v[0]
    return [pt.tanh(x + (k + 0.5)) for k in range(outputs)]


@family(10_000, 100_000)
def chain(v: Any, depth: int) -> Any:
    return functools.reduce(lambda y, k: pt.sin(y) if k % 2 else y * (k + 0.5), range(depth), v[0])


@family(10_000, 100_000)
def long_sum(v: Any, terms: int) -> Any:
    x = v[0]
    return functools.reduce(operator.add, (pt.cos(x * (k + 0.5)) for k in range(terms)))


@family(500, 5000)
def slice_updates(v: Any, updates: int) -> Any:
    return functools.reduce(lambda y, k: y[k : k + 3].inc(y[k + 1]), range(updates), v)


@family(500, 5000)
def slice_chain(v: Any, slices: int) -> Any:
    return functools.reduce(lambda y, k: (pt.sin(y) + (k + 0.5))[1:], range(slices), v)


@family(200, 2000)
def shared_branches(v: Any, branches: int) -> Any:
    shared = functools.reduce(lambda y, _: pt.sin(y), range(branches), v[0])
    return [ifelse(v[1] > k, shared * (k + 0.5), v[1]) for k in range(branches)]


@family(100, 1000)
def chained_conditions(v: Any, branches: int) -> Any:
    shared = functools.reduce(lambda y, _: pt.sin(y), range(branches), v[0])
    return functools.reduce(lambda y, k: ifelse(y > k, y + shared, y * 2), range(branches), v[1])


@family(500, 5000)
def small_loops(v: Any, loops: int) -> Any:
    return functools.reduce(lambda y, k: pt.tanh(y * (k + 0.5) - y.sum()), range(loops), v)


@family(50, 500)
def scan_carries(v: Any, carries: int) -> Any:
    def step(*states: Any) -> list[Any]:
        return [pt.sin(states[k - 1]) + (k + 0.5) * states[k] for k in range(carries)]

    traces = pytensor.scan(
        step, None, [v[k] for k in range(carries)], n_steps=v.size, return_updates=False
    )
    return [trace[-1] for trace in traces]


@family(4, 20)
def scan_nesting(v: Any, depth: int) -> Any:
    def descend(levels: int, y: Any, steps: Any) -> Any:
        if levels == 0:
            return pt.sin(y)
        step = functools.partial(descend, levels - 1)
        return pytensor.scan(step, None, pt.tanh(y), steps, n_steps=steps, return_updates=False)[-1]

    return descend(depth, v, v.size)


def measure(build: Family, size: int, repeats: int) -> dict[str, float]:
    """The least seconds that each phase took."""
    v = pt.dvector("v")
    outputs = build(v, size)
    runs = [tgraph.explain(tgraph.function([v], outputs)).phases for _ in range(repeats)]
    return {same[0].name: min(phase.seconds for phase in same) for same in zip(*runs, strict=True)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", default=list(FAMILIES))
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    pytensor.config.traceback__limit = 0
    os.environ["TGRAPH_CACHE_MB"] = "0"
    print("| Graph | Sizes | Seconds | Growth | Longest phases, with their growth |")
    print("|---|--:|--:|--:|---|")
    for name in options.families:
        build, *sizes = FAMILIES[name]
        small, large = (measure(build, size, options.repeats) for size in sizes)
        before, after = sum(small.values()), sum(large.values())
        longest = sorted(large, key=lambda phase: -large[phase])[:3]
        phases = ", ".join(
            f"{p} {large[p] / after:.0%} ({large[p] / small[p]:.1f}x)" for p in longest
        )
        print(
            f"| `{name}` | {sizes[0]:,} to {sizes[1]:,} | {before:.3f} to {after:.3f} |",
            f"{after / before:.1f}x | {phases} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
