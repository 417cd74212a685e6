"""What a study is, and what it finds."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

from thorndike.engine.settings import Settings, option, whole

Line = tuple[Sequence[float], Sequence[float]]


@dataclass(frozen=True)
class Check:
    study: str
    name: str
    published: float | str
    """What the source says: a figure, or a claim in words."""
    measured: float | str
    holds: bool


@dataclass(frozen=True)
class Figure:
    """Lines to draw. Their points are also the study's data."""

    name: str
    """Its CSV file is named after this."""
    title: str
    caption: str
    x_label: str
    y_label: str
    lines: Mapping[str, Line]
    levels: Mapping[str, float] = field(default_factory=dict)
    """Heights to mark, such as the best possible."""
    log_x: bool = False

    def columns(self) -> dict[str, list[Any]]:
        rows = [
            (name, *point) for name, line in self.lines.items() for point in zip(*line, strict=True)
        ]
        names = "line", self.x_label, self.y_label
        return dict(zip(names, map(list, zip(*rows, strict=True)), strict=True))


@dataclass
class Findings:
    study: "Study"
    checks: list[Check] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)

    def check(self, name: str, published: float | str, measured: float | str, holds: Any) -> None:
        self.checks.append(Check(self.study.name, name, published, measured, bool(holds)))

    @property
    def holds(self) -> bool:
        return all(check.holds for check in self.checks)

    def __repr__(self) -> str:
        held = sum(check.holds for check in self.checks)
        return f"Findings({self.study.name}: {held} of {len(self.checks)} checks hold)"


@dataclass(frozen=True, kw_only=True)
class Study(Settings, ABC):
    """Its fields are the settings that users can change, and its docstring names the source."""

    is_internal = True
    name: ClassVar[str] = ""
    """What the command calls it."""

    seed: int = option(0, "The same seed gives the same findings.", whole())

    @abstractmethod
    def experiments(self) -> Sequence[Callable[[Findings], None]]:
        """Each adds its checks and figures to the findings."""

    def run(self, progress: Callable[[float], None] | None = None) -> Findings:
        found, experiments = Findings(self), self.experiments()
        for done, experiment in enumerate(experiments, 1):
            experiment(found)
            if progress:
                progress(done / len(experiments))
        return found
