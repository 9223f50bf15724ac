import argparse
import collections
import gc
import logging
import os
import sys

import pytensor

import tgraph

from .compare import Case
from .contract import FAILURES, SingularCase

os.environ["TGRAPH_CACHE_MB"] = "0"
os.environ.setdefault("TGRAPH_VERIFY", "1")
pytensor.config.cxx = ""
pytensor.config.traceback__limit = 0
# Some of its rewrites fail on these graphs, and it goes on without them.
logging.getLogger("pytensor.graph.rewriting.basic").setLevel(logging.CRITICAL)
# Otherwise much of the time goes to collecting PyTensor's graphs.
gc.set_threshold(2_000_000)


def check_extremes(seeds, options):
    compared, differing = 0, 0
    kinds = collections.Counter()
    for case in (Case(seed, tgraph.grad if options.own else pytensor.grad) for seed in seeds):
        differences = case.find_differences()
        compared += case.compared
        differing += bool(differences)
        kinds.update(text.split(":")[0] for text in differences)
        if differences:
            brief = f"seed {case.seed}, {case.name}: {differences[0][:400]}"
            print(case.report(differences) if options.seeds else brief, flush=True)
    print(f"{len(seeds)} formulas at {compared} inputs; {differing} formulas differ")
    for kind, count in sorted(kinds.items()):
        print(f"{kind}: at {count} inputs")
    return differing > 0


def check_singular_points(seeds, options):
    elements, kinds = collections.Counter(), collections.defaultdict(collections.Counter)
    for case in map(SingularCase, seeds):
        for finding in case.check(asks_peer=not options.no_peer):
            kinds[finding.kind, finding.order][case.name] += 1
            if options.seeds:
                print(case.describe(finding))
            elif finding.kind in FAILURES:
                print(case.describe(finding)[:400], flush=True)
        if options.seeds:
            print(tgraph.to_mlir(case.variables, case.cost, after="stabilize"))
        elements += case.tally
    print(f"{len(seeds)} formulas. Elements of their derivatives: {dict(elements)}")
    for (kind, order), names in sorted(kinds.items()):
        print(f"{kind}, order {order}: {names.total()} formulas, {dict(names.most_common())}")
    return any(kind in FAILURES for kind, _ in kinds)


parser = argparse.ArgumentParser(prog="formulas")
parser.add_argument("--first", type=int, default=0, help="the first seed")
parser.add_argument("--count", type=int, default=1000, help="how many formulas to check")
parser.add_argument("--seeds", type=int, nargs="+", help="check these, and show their IR")
parser.add_argument("--own", action="store_true", help="differentiate with tgraph.grad")
parser.add_argument(
    "--singular", action="store_true", help="judge tgraph's derivatives at poles, kinks and ties"
)
parser.add_argument(
    "--no-peer", action="store_true", help="with --singular, do not ask what PyTensor gets right"
)
options = parser.parse_args()
check = check_singular_points if options.singular else check_extremes
sys.exit(check(options.seeds or range(options.first, options.first + options.count), options))
