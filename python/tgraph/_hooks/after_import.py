"""Acting on a package as soon as the program imports it, without importing it."""

import copy
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

_ACTIONS: dict[str, Callable[[ModuleType], None]] = {}


class _Finder:
    @classmethod
    def find_spec(cls, name: str, *where: Any) -> ModuleSpec | None:
        if name not in _ACTIONS:
            return None
        found = (finder.find_spec(name, *where) for finder in sys.meta_path if finder is not cls)
        spec: Any = next(filter(None, found), None)
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_act(module: ModuleType) -> None:
                execute(module)
                _ACTIONS[name](module)

            spec.loader = copy.copy(spec.loader)
            spec.loader.exec_module = execute_and_act
        return spec  # type: ignore[no-any-return]


def after_import(name: str, action: Callable[[ModuleType], None]) -> None:
    if module := sys.modules.get(name):
        action(module)
        return
    if not _ACTIONS:
        sys.meta_path.insert(0, _Finder)
    _ACTIONS[name] = action
