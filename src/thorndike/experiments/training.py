"""One run, advanced in short chunks whose size never changes the result."""

import functools
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from thorndike.agents.agent import Agent
from thorndike.engine.spaces import Box
from thorndike.engine.tree import arrays_of, holds_distrusted, restored
from thorndike.errors import InputError
from thorndike.experiments import step_log
from thorndike.experiments.budget import Budget, Settling
from thorndike.experiments.drivers import new_driver, start_interaction
from thorndike.experiments.episode_log import EPISODE, new_episode_log
from thorndike.experiments.greedy import legal_values
from thorndike.experiments.interaction import Interaction
from thorndike.experiments.interrupts import Pace, deferred_interrupt
from thorndike.experiments.readout import measures_of, snapshot, worth_in
from thorndike.experiments.run import Interrupted, Run, new_run
from thorndike.experiments.run_record import Checkpoint, Summary
from thorndike.experiments.scores import LiveScores
from thorndike.experiments.snapshots import Snapshots
from thorndike.problems.problem import Problem, digest

_LOST_EPISODE = (
    "The environment did not repeat its latest episode, so the run resumed with a new one. "
    "For exact resuming, it must keep nothing between episodes but self.np_random."
)


class Training:
    def __init__(
        self,
        problem: Problem,
        agent: Agent,
        budget: Budget,
        seed: int,
        earlier: Run | None = None,
        write_steps: Callable[[dict[str, Any]], None] | None = None,
    ) -> None:
        budget.require_an_end(problem)
        self.problem, self.agent, self.budget, self.seed = problem, agent, budget, seed
        interaction, self.spaces, outside = start_interaction(problem, agent, new_episode_log, seed)
        self._scores, self._write_steps = LiveScores(problem, agent), write_steps
        certain_steps = 0 if budget.episodes or budget.tolerance else budget.most_steps
        is_finite = not isinstance(self.spaces.states, Box)
        self._snapshots = Snapshots(self.spaces.num_states if is_finite else 1, certain_steps)
        self._episodes, self._notes = bytearray(), list[str]()
        self._settling: Settling | None = None
        if earlier:
            interaction = self._restore(interaction, earlier)
        if write_steps:
            interaction = step_log.noting(interaction, self.spaces)
        self._log: Any = interaction.log
        bookmark = earlier.checkpoint.record["bookmark"] if earlier else None
        self._driver = new_driver(interaction, self.spaces, outside, bookmark)
        self._notes += [_LOST_EPISODE] * self._driver.lost_episode
        if budget.tolerance and not self._settling:
            self._settling = Settling(self._learned, self._rewards)

    @property
    def steps(self) -> int:
        return int(self._driver.interaction.position[0]["steps"])

    @property
    def episodes(self) -> int:
        return len(self._episodes) // EPISODE.itemsize

    @property
    def _learned(self) -> np.ndarray:
        values = self._driver.interaction.agent.learner.values
        return np.asarray(values.cells if isinstance(self.spaces.states, Box) else values.table())

    @property
    def _rewards(self) -> int:
        return int(self._log.tally[0]["rewards"])

    def run(self, progress: Callable[[float], None] | None = None) -> Run:
        """Train to the end of the budget. Ctrl-C raises `Interrupted`, with the run so far."""
        if not self.steps:
            self._snapshots.kept[0] = self._read()
        pace = Pace()
        with deferred_interrupt() as pressed:
            while not (stopped := "interrupted" if pressed.is_set() else self._spent()):
                before = self.steps
                if self._advance(pace.steps):
                    stopped = "tolerance"
                    break
                pace.took(self.steps - before)
                if progress:
                    progress(self.budget.share_used(self.steps, self.episodes))
            run = self._result(stopped)
        if pressed.is_set():
            raise Interrupted(run)
        return run

    def _spent(self) -> str:
        if self.episodes >= self.budget.most_episodes:
            return "episodes"
        return "steps" if self.steps >= self.budget.most_steps else ""

    def _advance(self, most: int) -> bool:
        """Go on, at most to the next step at which something is due.

        True if values have settled.
        """
        steps, settling = self.steps, self._settling
        due = [steps + most, self.budget.most_steps, self._snapshots.next_after(steps)]
        if settling:
            due.append((steps // settling.window + 1) * settling.window)
        if self._write_steps:
            due.append(steps + step_log.BUFFERED_STEPS)
        self._driver.advance(
            min(due) - steps, self._log.expect(self.budget.most_episodes - self.episodes)
        )
        self._episodes += self._log.drain().view(np.uint8).data
        if self._write_steps:
            step_log.drain_steps(
                self._driver.interaction, self.spaces, self.problem.costs, self._write_steps
            )
        if self._snapshots.wants(self.steps):
            self._snapshots.kept[self.steps] = self._read()
        if settling and self.budget.tolerance and self.steps % settling.window == 0:
            return settling.has_settled(self._learned, self._rewards, self.budget.tolerance)
        return False

    def _read(self) -> tuple[np.ndarray, np.ndarray]:
        interaction, predicts = self._driver.interaction, self._scores.predicted is not None
        policy = snapshot(interaction, self.spaces, self.problem, predicts)
        return policy, measures_of(interaction.world, self.problem)

    def _result(self, stopped: str) -> Run:
        problem, kept = self.problem, {**self._snapshots.kept, self.steps: self._read()}
        summary = Summary(
            problem=problem.name,
            agent=repr(self.agent),
            gamma=float(self.agent.gamma),
            average=self.agent.criterion().average,
            predicts=self._scores.predicted is not None,
            seed=self.seed,
            steps=self.steps,
            time_limit=problem.time_limit,
            stopped=stopped,
            tolerance=self.budget.tolerance,
            rewards_seen=self._rewards,
            can_end=problem.can_end,
            costs=problem.costs,
            measure_names=list(problem.measure_names),
            notes=self._notes,
        )
        table, estimates = self._tables(summary.predicts)
        snapshots, measure_curves = map(np.array, zip(*kept.values(), strict=True))
        return new_run(
            summary=summary,
            states=self.spaces.states,
            actions=self.spaces.actions,
            table=table,
            estimates=estimates,
            visits=self._log.visits.counts.copy(),
            episode_log=np.frombuffer(self._episodes, EPISODE),
            snapshot_steps=np.array(list(kept)),
            snapshots=snapshots,
            measure_curves=measure_curves,
            played=[],
            checkpoint=self._checkpoint(),
            source=self._scores,
        )

    def _tables(self, predicts: bool) -> tuple[np.ndarray, np.ndarray]:
        """The values of actions, and of states."""
        if isinstance(self.spaces.states, Box):
            return np.empty((0, 0)), np.empty(0)
        table = np.array(self._learned if predicts else legal_values(self._learned, self.spaces))
        worth = worth_in(step_log.without_notes(self._driver.interaction).agent.learner).table()
        if worth.shape[1] == 1:
            return table, np.array(worth[:, 0])
        return table, functools.reduce(np.maximum, table.T)

    def _checkpoint(self) -> Checkpoint:
        record: dict[str, Any] = {
            "problem": self._fingerprint(),
            "bookmark": self._driver.bookmark(),
        }
        arrays = arrays_of(step_log.without_notes(self._driver.interaction))
        if settling := self._settling:
            record["settling"] = [settling.rewards, settling.has_moved]
            arrays["settling"] = settling.table
        return Checkpoint(record, arrays, holds_distrusted(self._driver.interaction))

    def _fingerprint(self) -> str:
        return digest(self.problem.fingerprint(), self._scores.predicted)

    def _restore(self, interaction: Interaction, earlier: Run) -> Interaction:
        self._require_same(earlier)
        record, arrays = earlier.checkpoint.record, earlier.checkpoint.arrays
        interaction = restored(interaction, arrays, distrust=earlier.checkpoint.is_foreign)
        self.spaces = replace(self.spaces, legal=interaction.actions)
        self._episodes += earlier.episode_log.tobytes()
        self._notes += earlier.summary.notes
        self._snapshots.restore(
            earlier.snapshot_steps, zip(earlier.snapshots, earlier.measure_curves, strict=True)
        )
        if "settling" in record:
            self._settling = Settling(arrays["settling"], record["settling"][0])
            self._settling.has_moved = record["settling"][1]
        return interaction

    def _require_same(self, earlier: Run) -> None:
        before, problem = earlier.summary, self.problem
        is_same = earlier.checkpoint.record["problem"] == self._fingerprint()
        if not (is_same and before.time_limit == problem.time_limit):
            raise InputError(
                f"The saved run is of {before.problem} with other settings or contents than this "
                f"{problem.name}. Give the same problem, or start a new run."
            )
        if (before.agent, before.seed) != (repr(self.agent), self.seed):
            raise InputError(
                f"The saved run is of {before.agent} with seed {before.seed}. "
                "Leave both out, or start a new run."
            )
        if before.steps > self.budget.most_steps or earlier.episodes > self.budget.most_episodes:
            raise InputError(
                f"The saved run already has {before.steps:,} steps and {earlier.episodes:,} "
                "episodes. Give the total that you want, counting these."
            )
