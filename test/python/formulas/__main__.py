import argparse
import collections
import gc
import os
import sys

import pytensor

import tgraph

from .compare import Case

os.environ |= {"TGRAPH_CACHE_MB": "0", "TGRAPH_VERIFY": "1"}
pytensor.config.cxx = ""
pytensor.config.traceback__limit = 0
# Otherwise much of the time goes to collecting PyTensor's graphs.
gc.set_threshold(2_000_000)

parser = argparse.ArgumentParser(prog="formulas")
parser.add_argument("--first", type=int, default=0, help="the first seed")
parser.add_argument("--count", type=int, default=1000, help="how many formulas to check")
parser.add_argument("--seeds", type=int, nargs="+", help="check these, and show their IR")
parser.add_argument("--own", action="store_true", help="differentiate with tgraph.grad")
options = parser.parse_args()

seeds = options.seeds or range(options.first, options.first + options.count)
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
sys.exit(differing > 0)
