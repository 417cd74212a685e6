"""`report`."""

from typing import Any

from thorndike.errors import InputError
from thorndike.experiments.run import Run
from thorndike.files.atomic import PathLike, write_text
from thorndike.problems.solved import Solved
from thorndike.reports.comparison_page import comparison_page
from thorndike.reports.page import Page
from thorndike.reports.run_page import run_page
from thorndike.reports.solution_page import solution_page
from thorndike.sweeps.comparison import Comparison


def report(result: Any, path: PathLike) -> None:
    """Write one HTML page about a result. It needs no other file and no network."""
    write_text(path, _page_of(result).html())


def _page_of(result: Any) -> Page:
    if isinstance(result, Run):
        return run_page(result)
    if isinstance(result, Solved):
        return solution_page(result)
    if isinstance(result, Comparison):
        return comparison_page(result)
    raise InputError(
        f"There is no report on a {type(result).__name__}. Give what train or solve returned."
    )
