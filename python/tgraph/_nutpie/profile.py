"""A profile of what a sampler spends its time on."""

from typing import Any

import pymc as pm
from pytensor.compile.mode import Mode, get_mode

from tgraph._nutpie.compile import compile_model
from tgraph._profile import Profile
from tgraph._requests import PROFILE


def profile(
    model: pm.Model | None = None, *, calls: int = 100, mode: str | Mode = "TGRAPH"
) -> Profile:
    """Times the log density and its gradient, as `pm.sample` compiles them, at a starting point."""
    if calls < 1:
        raise ValueError(f"a profile needs at least one call, not {calls}")
    compiled = compile_model(model, var_names=(), mode=get_mode(mode).including(PROFILE))
    function: Any = compiled.logp_func
    point, times = compiled.initial_point_func(0), Profile(atexit_print=False)
    # The first call does the work on fixed data.
    function.vm.fix_data()
    function.profile, times.ignore_first_call = times, True
    for _ in range(calls + 1):
        function(point)
    return times
