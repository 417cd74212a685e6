"""A compiler for functions that are only ever inlined: it leaves optimising to their entry point.

Numba would optimise each one and make machine code of it, again at every level of nesting.
"""

from types import SimpleNamespace
from typing import Any

from numba.core.codegen import JITCodeLibrary

from thorndike.engine.index_checks import CheckingLikeItsCaller


class _Unfinished(JITCodeLibrary):  # type: ignore[misc]
    codegen = SimpleNamespace(set_env=lambda *_: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0


class LinkOnlyCompiler(CheckingLikeItsCaller):
    def __init__(self, typing: Any, target: Any, _: Any, *rest: Any) -> None:
        super().__init__(typing, target, _Unfinished(target.codegen(), "inlined"), *rest)
