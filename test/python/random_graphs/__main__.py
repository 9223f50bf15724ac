import argparse
import collections
import os
import sys

from .compare import Case, NoReference

os.environ.setdefault("TGRAPH_VERIFY", "1")
parser = argparse.ArgumentParser(prog="random_graphs")
parser.add_argument("--first", type=int, default=0, help="the first seed")
parser.add_argument("--count", type=int, default=1000, help="how many graphs to compare")
parser.add_argument(
    "--shrink", action="store_true", help="shrink and print each graph that differs"
)
parser.add_argument("--upstream", action="store_true", help="lower linalg with stock MLIR")
parser.add_argument("--derivatives", action="store_true", help="compare derivatives, not values")
parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
options = parser.parse_args()

compared, differing, skipped = 0, 0, collections.Counter()
seed = options.first
while compared < options.count:
    case, seed = Case.of(seed, options.upstream, options.derivatives, options.device), seed + 1
    try:
        difference = case.find_difference()
    except NoReference as reason:
        skipped[str(reason)] += 1
        continue
    compared += 1
    if difference:
        differing += 1
        print(
            case.shrink().report() if options.shrink else f"seed {case.seed}: {difference[:200]}",
            flush=True,
        )
print(f"{compared} compared, {differing} differ; {skipped.total()} more had no reference:")
for reason, count in skipped.most_common(10):
    print(f"{count:6}  {reason}")
sys.exit(differing > 0)
