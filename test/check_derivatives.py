"""check_derivatives.py FILE: holds each function's value, gradient and Hessian to its GIVES.

The gradient takes the reverse rule of each op, and the Hessian the forward rules of that.
slopes.py says how mpmath finds the truth.
"""

import sys

from cases import check_calls, check_each, read_cases
from slopes import check_derivatives, list_smooth_calls


def check(case):
    assert any(list_smooth_calls(case)), "no call has derivatives to check"
    check_calls(case, case)
    check_derivatives(case)


check_each(read_cases(sys.argv[1]), check)
