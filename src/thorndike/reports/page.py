"""A report: facts, findings, figures and tables, as one offline HTML page or in a notebook."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, islice
from typing import Any

import jinja2

from thorndike.reports.wording import shown, shown_under

MOST_ROWS = 200
_EXCERPT_ROWS, _EXCERPT_PLOTS, _EXCERPT_BYTES = 12, 8, 10**6


@dataclass(frozen=True)
class Plot:
    title: str
    caption: str
    image: str
    """A data URL."""
    wide: bool = False


@dataclass(frozen=True)
class Listing:
    title: str
    columns: Mapping[str, Iterable[Any]]
    total: int = 0
    """The number of rows, where there may be more than are shown."""

    def first_rows(self, most: int) -> tuple[list[list[str]], int]:
        """At most so many rows as text, and how many there are."""
        rows = list(islice(zip(*self.columns.values(), strict=True), MOST_ROWS))
        shown = [list(map(shown_under, self.columns, row, strict=True)) for row in rows[:most]]
        return shown, max(self.total, len(rows))


@dataclass(frozen=True)
class Section:
    title: str
    paragraphs: Sequence[str]
    plots: Sequence[Plot]
    listing: Listing


@dataclass(frozen=True)
class Page:
    title: str
    verdict: str
    facts: Mapping[str, Any] = field(default_factory=dict)
    findings: Sequence[str] = ()
    plots: Sequence[Plot] = ()
    listings: Sequence[Listing] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)
    sections: Sequence[Section] = ()

    def html(self) -> str:
        return self._render(is_whole=True, most_rows=MOST_ROWS, left_out=[])

    def excerpt(self) -> str:
        """HTML for a notebook, which keeps all that it shows: the first plots and rows."""
        plots = [*self.plots, *(plot for section in self.sections for plot in section.plots)]
        sizes = accumulate(len(plot.image) for plot in plots[:_EXCERPT_PLOTS])
        kept = sum(size <= _EXCERPT_BYTES for size in sizes)
        return self._render(is_whole=False, most_rows=_EXCERPT_ROWS, left_out=plots[kept:])

    def _render(self, **layout: Any) -> str:
        templates = jinja2.Environment(
            loader=jinja2.PackageLoader("thorndike.reports"), autoescape=True
        )
        return templates.get_template("page.html").render(page=self, shown=shown, **layout)
