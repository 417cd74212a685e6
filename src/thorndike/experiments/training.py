"""One run, advanced in short chunks whose size never changes the result."""

import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from thorndike.agents.agent import Agent
from thorndike.engine.names import Names
from thorndike.engine.tree import arrays_of, restored
from thorndike.errors import InputError
from thorndike.experiments.budget import ENDLESS, Budget, Settling
from thorndike.experiments.drivers import CompiledDriver, Driver, SteppingDriver, is_compiled
from thorndike.experiments.episode_log import EPISODE, new_episode_log
from thorndike.experiments.faults import require_finite
from thorndike.experiments.greedy import greedy_policy, legal_values
from thorndike.experiments.interaction import new_interaction
from thorndike.experiments.interrupts import deferred_interrupt
from thorndike.experiments.run import Interrupted, Run
from thorndike.experiments.run_record import Checkpoint, Summary
from thorndike.experiments.scores import ModelScores
from thorndike.experiments.snapshots import Snapshots
from thorndike.problems.problem import Problem

Progress = Callable[[float], None]
CHUNK_SECONDS = 0.05


class Training:
    def __init__(
        self, problem: Problem, agent: Agent, budget: Budget, seed: int, earlier: Run | None = None
    ) -> None:
        self.problem, self.agent, self.budget, self.seed = problem, agent, budget, seed
        if budget.most_steps == ENDLESS and problem.can_end is False and not problem.time_limit:
            raise InputError(f"Episodes of {problem.name} never end. Give steps, or a time limit.")
        world, self.spaces = problem.fresh()
        self._log, self._notes = new_episode_log(self.spaces), list[str]()
        inner = world if is_compiled(world) else None
        interaction = new_interaction(
            inner, self.spaces, agent, self._log, problem.time_limit, seed
        )
        certain_steps = 0 if budget.episodes or budget.tolerance else budget.most_steps
        self._snapshots = Snapshots(self.spaces.num_states, certain_steps)
        self._episodes = bytearray()
        self._settling: Settling | None = None
        if earlier:
            interaction = self._restore(interaction, earlier)
        self._driver: Driver
        if inner is None:
            bookmark = earlier.checkpoint.record["bookmark"] if earlier else None
            self._driver = stepping = SteppingDriver(interaction, self.spaces, world, bookmark)
            if stepping.lost_episode:
                self._notes.append(
                    "The environment could not repeat its unfinished episode, so the run resumed "
                    "with a "
                    "new one. For exact resuming, draw all its random numbers from self.np_random."
                )
        else:
            self._driver = CompiledDriver(interaction, self.spaces)
        if budget.tolerance and not self._settling:
            self._settling = Settling(self._table, self._rewards)

    @property
    def steps(self) -> int:
        return int(self._driver.interaction.position[0]["steps"])

    @property
    def episodes(self) -> int:
        return len(self._episodes) // EPISODE.itemsize

    @property
    def _table(self) -> np.ndarray:
        table: np.ndarray = self._driver.interaction.agent.learner.values.table()
        return table

    @property
    def _rewards(self) -> int:
        return int(self._log.tally[0]["rewards"])

    def run(self, progress: Progress | None = None, chunk: int = 1) -> Run:
        """Train to the end of the budget.

        Ctrl-C raises `Interrupted`, which holds the run so far.
        """
        if not self.steps:
            self._snapshots.policies[0] = self._policy()
        with deferred_interrupt() as pressed:
            while not (stopped := "interrupted" if pressed.is_set() else self._spent()):
                began, before = time.perf_counter(), self.steps
                if self._advance(chunk):
                    stopped = "tolerance"
                    break
                pace = (self.steps - before) / (time.perf_counter() - began + 1e-9)
                chunk = max(1, min(16 * chunk, int(pace * CHUNK_SECONDS)))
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
        """Go on to the next step at which something is due, at most.

        True if values have settled.
        """
        steps, settling = self.steps, self._settling
        due = [steps + most, self.budget.most_steps, self._snapshots.next_after(steps)]
        if settling:
            due.append((steps // settling.window + 1) * settling.window)
        wanted = self._log.expect(self.budget.most_episodes - self.episodes)
        self._driver.advance(min(due) - steps, wanted)
        self._episodes += self._log.drain().view(np.uint8).data
        if self._snapshots.wants(self.steps):
            self._snapshots.policies[self.steps] = self._policy()
        if settling and self.budget.tolerance and self.steps % settling.window == 0:
            return settling.has_settled(self._table, self._rewards, self.budget.tolerance)
        return False

    def _policy(self) -> np.ndarray:
        require_finite(self._driver.interaction)
        return greedy_policy(self._table, self.spaces, self.problem.has_actions)

    def _result(self, stopped: str) -> Run:
        problem, policies = self.problem, {**self._snapshots.policies, self.steps: self._policy()}
        assert isinstance(self.spaces.states, Names)
        summary = Summary(
            problem=problem.name,
            agent=repr(self.agent),
            gamma=float(self.agent.gamma),
            seed=self.seed,
            steps=self.steps,
            time_limit=problem.time_limit,
            stopped=stopped,
            tolerance=self.budget.tolerance,
            rewards_seen=self._rewards,
            can_end=problem.can_end,
            costs=problem.costs,
            notes=self._notes,
        )
        return Run(
            summary=summary,
            states=self.spaces.states,
            actions=self.spaces.actions,
            q=legal_values(self._table, self.spaces).copy(),
            visits=self._log.visits.counts.copy(),
            episode_log=np.frombuffer(self._episodes, EPISODE),
            policy_steps=np.array(list(policies)),
            policies=np.array(list(policies.values())),
            checkpoint=self._checkpoint(),
            source=ModelScores(problem, self.agent.gamma),
        )

    def _checkpoint(self) -> Checkpoint:
        record: dict[str, Any] = {
            "problem": self.problem.fingerprint(),
            "bookmark": self._driver.bookmark(),
        }
        arrays = arrays_of(self._driver.interaction)
        if settling := self._settling:
            record["settling"], arrays["settling"] = (
                [settling.rewards, settling.has_moved],
                settling.table,
            )
        return Checkpoint(record, arrays)

    def _restore(self, interaction: Any, earlier: Run) -> Any:
        record, arrays, before = (
            earlier.checkpoint.record,
            earlier.checkpoint.arrays,
            earlier.summary,
        )
        if (record["problem"], before.time_limit) != (
            self.problem.fingerprint(),
            self.problem.time_limit,
        ):
            raise InputError(
                f"The saved run is of {before.problem} with other settings or contents than this "
                f"{self.problem.name}. Give the same problem, or start a new run."
            )
        if (before.agent, before.seed) != (repr(self.agent), self.seed):
            raise InputError(
                f"The saved run is of {before.agent} with seed {before.seed}. "
                "Leave both out, or start a new run."
            )
        if before.steps > self.budget.most_steps or earlier.episodes > self.budget.most_episodes:
            raise InputError(
                f"The saved run already has {before.steps:,} steps and {earlier.episodes:,} "
                "episodes. "
                "Give the total that you want, counting these."
            )
        interaction = restored(interaction, arrays)
        self._log, self.spaces = interaction.log, replace(self.spaces, legal=interaction.actions)
        self._episodes += earlier.episode_log.tobytes()
        self._notes += before.notes
        self._snapshots.restore(earlier.policy_steps, earlier.policies)
        if "settling" in record:
            self._settling = Settling(arrays["settling"], record["settling"][0])
            self._settling.has_moved = record["settling"][1]
        return interaction
