"""`report`, and the same pages in a notebook."""

import importlib
from typing import TYPE_CHECKING, Any

from thorndike.errors import InputError
from thorndike.files.atomic import PathLike, write_text

if TYPE_CHECKING:
    from thorndike.reports.page import Page

# By name, so that a report imports only the application that it is about.
PAGES = {
    "thorndike.experiments.run.Run": "run_page.run_page",
    "thorndike.problems.solved.Solved": "solution_page.solution_page",
    "thorndike.sweeps.comparison.Comparison": "comparison_page.comparison_page",
    "thorndike.trading.trial.Trial": "trading_pages.trade_page",
    "thorndike.trading.backtest.Backtest": "trading_pages.backtest_page",
    "thorndike.trading.paper.Paper": "trading_pages.paper_page",
    "thorndike.games.player.Player": "game_page.game_page",
    "thorndike.studies.findings.Findings": "study_page.findings_page",
    "thorndike.logs.improvement.Improvement": "log_page.improvement_page",
    "thorndike.conditioning.results.Conditioning": "conditioning_page.conditioning_page",
}


def report(result: Any, path: PathLike) -> None:
    """Write one HTML page about a result. It needs no other file and no network."""
    write_text(path, page_of(result).html())


def page_of(result: Any) -> Page:
    for cls in type(result).__mro__:
        if maker := PAGES.get(f"{cls.__module__}.{cls.__name__}"):
            module, function = maker.split(".")
            page: Page = getattr(importlib.import_module(f"thorndike.reports.{module}"), function)(
                result
            )
            return page
    raise InputError(
        f"There is no report on a {type(result).__name__}. Give what train, solve, compare, trade, "
        "backtest, paper, improve, condition, train_game or reproduce returned."
    )


def show_in(shell: Any) -> None:
    """Teach an IPython shell to show results as pages, which their own layers cannot import."""
    formatter = shell.display_formatter.formatters["text/html"]
    for name in PAGES:
        formatter.for_type_by_name(*name.rsplit(".", 1), lambda result: page_of(result).excerpt())
