"""Makes the calls that a lit test describes, in what some passes made of it.

    tgraph-opt FILE PASSES | check_values.py FILE

The module runs with every phase, and with none that is optional. cases.py has the directives.
"""

import sys

from cases import check_calls, check_each, read_cases


def check(case):
    for tag in "inline", "fast_run":
        check_calls(case, module, f"--include={tag}")


module = sys.stdin.read()
check_each([case for case in read_cases(sys.argv[1]) if "// ARGS:" in case], check)
