"""`thorndike train`."""

from pathlib import Path
from statistics import fmean
from typing import Annotated, Any, NoReturn

import thorndike as td
from thorndike.cli import agent_options as agents
from thorndike.cli import options, output
from thorndike.cli.options import text
from thorndike.cli.saving import claim_saves, keep_and_exit
from thorndike.cli.train_game import train_game
from thorndike.errors import InputError
from thorndike.games.catalog import GAMES, game_name

_FILES = "policy.csv", "episodes.csv", "report.html"


def train(
    problem: options.Problem,
    agent: Annotated[
        str | None, text("The learner. `thorndike list` shows them.", kind="NAME")
    ] = None,
    steps: options.Steps = None,
    episodes: options.Episodes = None,
    tolerance: Annotated[str | None, text("Stop when no value changes by this much.")] = None,
    gamma: options.Gamma = None,
    alpha: agents.Alpha = None,
    epsilon: agents.Epsilon = None,
    epsilon_decay: agents.EpsilonDecay = None,
    planning_steps: agents.PlanningSteps = None,
    initial: agents.Initial = None,
    agent_option: options.AgentOptions = None,
    problem_option: options.ProblemOptions = None,
    time_limit: options.TimeLimit = None,
    opponent: Annotated[
        str | None,
        text("In a game: self (the default), random, perfect, imperfect, biased.", kind="NAME"),
    ] = None,
    seat: Annotated[str | None, text("In a game: first, second or both.", kind="SEAT")] = None,
    seed: options.Seed = None,
    save: Annotated[Path | None, text("Save the run to this file.", kind="FILE")] = None,
    resume: Annotated[
        Path | None, text("Go on with this saved run, up to the new total.", kind="FILE")
    ] = None,
    log: Annotated[Path | None, text("Write every step to this CSV file.", kind="FILE")] = None,
    out: options.Out = None,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """Learn a policy or a game, and say how far it is from optimal."""
    learning = options.given(
        alpha=alpha,
        epsilon=epsilon,
        epsilon_decay=epsilon_decay,
        planning_steps=planning_steps,
        initial=initial,
    )
    learning = options.assignments(agent_option, **learning)
    rules = options.assignments(problem_option, **options.given(time_limit=time_limit))
    aims = options.given(steps=steps, episodes=episodes, tolerance=tolerance, gamma=gamma)
    if game := game_name(problem):
        if log:
            raise InputError("A game has no log of steps. Leave --log out.")
        match = {"agent": agent, "opponent": opponent, "seat": seat, "seed": seed}
        settings = match | aims | learning | rules | {"resume": resume}
        train_game(game, settings, save, out, overwrite, json)
        return
    if opponent or seat:
        raise InputError(
            f"--opponent and --seat are for games, and {problem!r} is none of {', '.join(GAMES)}."
        )
    saves = claim_saves("train.run", _FILES, out, save, resume, overwrite, log)
    found = td.problem(problem, **rules)
    chosen = agents.chosen_agent(found, agent, learning)
    try:
        run = td.train(found, chosen, **aims, seed=seed, resume=resume, log=log)
    except td.Interrupted as stop:
        _keep(stop.run, saves)
    try:
        _finish(run, saves, out, json)
    except KeyboardInterrupt:  # Scoring a large model takes a while too.
        _keep(run, saves)


def _finish(run: Any, saves: list[Path], out: Path | None, json: bool) -> None:
    for path in saves:
        run.save(path, score=False)  # Whatever befalls the scoring, the work is kept.
    if not (run.exact or run.summary.predicts or run.measures):
        run.greedy_returns()
    for path in saves:
        run.save(path)
    if out:
        _write(run, out)
    _say(run, out, json)


def _write(run: Any, out: Path) -> None:
    from thorndike.files.writer import write_table

    if columns := run.columns():
        write_table(out / "policy.csv", columns)
    else:
        (out / "policy.csv").unlink(missing_ok=True)
    write_table(
        out / "episodes.csv",
        {"episode": range(1, run.episodes + 1), "return": run.returns, "steps": run.lengths},
    )
    td.report(run, out / "report.html")


def _say(run: Any, out: Path | None, json: bool) -> None:
    from thorndike.reports import wording

    if json:
        names = "steps", "episodes", "start_value", "optimal_value", "gap", "diagnostics"
        about = {
            name: getattr(run.summary, name)
            for name in ("problem", "agent", "gamma", "seed", "stopped")
        }
        about |= {"greedy_return": fmean(run.played)} if run.played else {}
        about |= {"error": run.error} if run.summary.predicts else {}
        output.say_json(about | run.measures | {name: getattr(run, name) for name in names})
        return
    output.say_result(run.title, wording.run_verdict(run), wording.run_facts(run), run.diagnostics)
    if out:
        output.say(f"\nReport: {out / 'report.html'}")


def _keep(run: Any, saves: list[Path]) -> NoReturn:
    keep_and_exit(lambda path: run.save(path, score=False), saves, ".run", f"{run.steps:,} steps")
