"""tgraph's derivatives, in the forms in which PyMC asks for PyTensor's."""

import contextlib
import contextvars
import functools
import inspect
from collections.abc import Callable, Iterator, Sequence
from types import ModuleType
from typing import Any

import pytensor
import pytensor.tensor as pt
from pytensor.compile.mode import Mode, get_mode
from pytensor.graph.basic import Variable

from tgraph._derivatives.functions import grad, hessian
from tgraph._linker import TGraphLinker
from tgraph._types import is_real

# The mode that was passed to the function of PyMC's that is running, if any was.
_given_mode: contextvars.ContextVar[Any] = contextvars.ContextVar("given_mode", default=None)


def own_mode(mode: Any) -> Mode | None:
    found = get_mode(mode)
    return found if isinstance(getattr(found, "linker", None), TGraphLinker) else None


def is_for_tgraph() -> bool:
    """Whether what is being built will be compiled by tgraph."""
    return own_mode(_given_mode.get()) is not None


@contextlib.contextmanager
def building_for(mode: Any) -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        if mode is not None:
            stack.callback(_given_mode.reset, _given_mode.set(mode))
            # PyMC does not pass the mode on to all that it compiles.
            if (own := own_mode(mode)) and own is not get_mode(None):
                stack.enter_context(pytensor.config.change_flags(mode=own))
        yield


def in_given_mode(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
    with building_for((kwargs.get("compile_kwargs") or kwargs).get("mode")):
        return original(*args, **kwargs)


def when_own(wrapper: Callable[..., Any]) -> Callable[..., Any]:
    def choose(original: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        return wrapper(original, *args, **kwargs) if is_for_tgraph() else original(*args, **kwargs)

    return choose


class View:
    """A module as another one sees it: with some other attributes, if the mode is tgraph's."""

    def __init__(self, **attributes: Any) -> None:
        self._attributes = attributes

    def of(self, module: ModuleType) -> ModuleType:
        def find(name: str) -> Any:
            if name not in self._attributes or not is_for_tgraph():
                return getattr(module, name)
            own = self._attributes[name]
            return own.of(getattr(module, name)) if isinstance(own, View) else own

        seen = ModuleType(module.__name__)
        vars(seen).update(__getattr__=find, tgraph_change=self)
        return seen


def leave_unrewritten(_: Any, graph: Variable) -> Variable:
    """The compiler stabilises a function before it differentiates it."""
    return graph


def grad_instead(_: Any, *args: Any, **kwargs: Any) -> Any:
    return grad(*args, **kwargs)


def join_gradients(original: Any, cost: Variable, variables: Sequence[Variable]) -> Any:
    """From one request, where PyMC would make one for each variable."""
    if not variables:
        return original(cost, variables)
    parts = grad(cost, list(variables), disconnected_inputs="warn")
    return pt.concatenate([pt.as_tensor(v, allow_xtensor_conversion=True).ravel() for v in parts])


def join_hessians(
    original: Any, cost: Variable, variables: Sequence[Variable], negate_output: bool = True
) -> Any:
    if not 0 < len(set(filter(is_real, variables))) == len(variables):
        return original(cost, variables, negate_output=negate_output)
    # For PyMC's warning about the sign.
    original(cost, [], negate_output=negate_output)
    matrix = hessian(cost, list(variables), disconnected_inputs="warn", flat=True)
    return -matrix if negate_output else matrix


@functools.cache
def _cache_under_own_name(cached_method: Any) -> Callable[..., Any]:
    from pymc.util import locally_cachedmethod

    method: Any = functools.partial(inspect.unwrap(cached_method))
    method.__name__ = f"tgraph_{cached_method.__name__}"
    own: Callable[..., Any] = locally_cachedmethod(method)
    return own


def cache_apart(cached_method: Any, *args: Any, **kwargs: Any) -> Any:
    """A frozen model keeps the graphs of its derivatives, under keys that have no mode."""
    return _cache_under_own_name(cached_method)(*args, **kwargs)
