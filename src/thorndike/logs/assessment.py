"""One estimate, one interval and one verdict, from the model and the weighted episodes."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from thorndike.logs.estimate import Estimate, Interval
from thorndike.logs.log import FEWEST_EPISODES
from thorndike.logs.memory_check import conflicting_estimates
from thorndike.logs.model_estimate import ModelEstimate
from thorndike.logs.weighting import Weighting

BETTER, NO_EVIDENCE, NOT_ENOUGH_DATA = "better", "no-evidence", "not-enough-data"
FEWEST_EFFECTIVE = 50
MOST_UNTRIED = 0.05
_AFFORDABLE_WIDTH = 2.0
_CONFLICT = 3.0


@dataclass(frozen=True, eq=False)
class Assessment:
    """All values are rewards here, whatever the log reports."""

    model: ModelEstimate
    had_choice: bool
    """Whether the data offered the method any alternative to the logged behaviour."""

    @cached_property
    def weighting(self) -> Weighting:
        return Weighting(self.model)

    @cached_property
    def _robust(self) -> Estimate:
        return replace(self.weighting.doubly_robust, bias=self.model.estimate.bias)

    @property
    def has_overlap(self) -> bool:
        """Whether enough held-out episodes resemble the policy from start to end."""
        return self.weighting.effective_episodes >= FEWEST_EFFECTIVE

    @cached_property
    def _conflicting(self) -> list[Estimate]:
        """Estimates that differ from the model's by more than chance, the most thorough first."""
        found = conflicting_estimates(self.model, self.weighting.ratios)[::-1]
        if not self.has_overlap:
            return found
        gap = self._robust - self.model.estimate
        limit = _CONFLICT * np.sqrt(gap.variance) + 1e-9 * np.abs(self.model.extremes).max()
        return [self._robust] if found or abs(gap.value) > limit else []

    @property
    def contradicts_model(self) -> bool:
        return bool(self._conflicting)

    @cached_property
    def _trusted(self) -> list[Estimate]:
        """The doubly robust estimate assumes less, so it leads unless it is far too noisy."""
        model, robust = self.model.estimate, self._robust
        is_affordable = self.has_overlap and robust.width <= _AFFORDABLE_WIDTH * model.width
        return [*(self._conflicting or [robust] * is_affordable), model]

    @property
    def basis(self) -> str:
        if len(self._trusted) == 1:
            return "model-based"
        return "doubly robust" if self.has_overlap else "model-based, corrected for recent steps"

    @property
    def value(self) -> float:
        return float(np.clip(self._trusted[0].value, *self.model.limits))

    @cached_property
    def interval(self) -> Interval:
        return self._spanning(self._trusted, 0.0, 0.0)

    @cached_property
    def logged_interval(self) -> Interval:
        return self._spanning([self.model.logged], 0.0, 0.0)

    @cached_property
    def gain_interval(self) -> Interval:
        logged = self.model.logged
        return self._spanning([each - logged for each in self._trusted], *self.logged_interval)

    def _spanning(self, estimates: list[Estimate], least: float, most: float) -> Interval:
        """Their intervals as one, within what is possible after taking off `least` to `most`."""
        low, high = self.model.limits
        lows, highs = zip(*(each.interval for each in estimates), strict=True)
        return tuple(np.clip([min(lows), max(highs)], low - most, high - least).tolist())

    @cached_property
    def shortage(self) -> str:
        """Why the log cannot settle the question, or nothing."""
        log, (low, high) = self.model.log, self.gain_interval
        if log.episodes < FEWEST_EPISODES:
            return f"it has {log.episodes:,} of the {FEWEST_EPISODES} episodes needed at the least"
        if not self.had_choice:
            return "no state has two actions that were each tried often enough"
        if self.model.untried > MOST_UNTRIED:
            return "the policy takes actions that were never logged in those states"
        spread = np.sqrt(self.model.logged.variance * log.episodes)
        if low <= 0 < high and high - low > spread:
            return "the difference is less certain than the outcome of a single episode"
        return ""

    @property
    def verdict(self) -> str:
        if self.shortage:
            return NOT_ENOUGH_DATA
        departs = self.model.log.departures(self.model.chances).any()
        return BETTER if departs and self.gain_interval[0] > 0 else NO_EVIDENCE
