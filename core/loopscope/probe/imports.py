"""Patches a module as soon as the game imports it, so that the probe imports no engine itself."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from .output import say


class ImportWatcher:
    """A finder that leaves the finding to the others, and patches what they load."""

    def __init__(self, patches: dict[str, Callable[[Any], None]]) -> None:
        self._patches = patches

    @classmethod
    def bound(cls, patches: Mapping[str, Callable[..., None]], first: object) -> ImportWatcher:
        """For patches that take something before the module."""
        return cls({name: partial(patch, first) for name, patch in patches.items()})

    def install(self) -> None:
        """Of two that patch one module, the one that is installed first patches it first."""
        for name in self._patches.keys() & sys.modules.keys():
            self._patch(sys.modules[name])
        sys.meta_path.insert(0, self)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self._patches:
            return None
        # Only those after this one: another watcher before it would ask it in turn, without end.
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None:
                self._watch(spec.loader)
                return spec
        return None

    def _watch(self, loader: Any) -> None:
        def exec_module(module: ModuleType) -> None:
            execute(module)
            self._patch(module)

        # The module keeps its own loader, through which engines find their data files.
        execute: Any = getattr(loader, "exec_module", None)
        if execute and hasattr(loader, "__dict__"):
            loader.exec_module = exec_module

    def _patch(self, module: ModuleType) -> None:
        try:
            if patch := self._patches.pop(module.__name__, None):
                patch(module)
        except Exception as error:
            say(f"{module.__name__} cannot be recorded: {error!r}")
