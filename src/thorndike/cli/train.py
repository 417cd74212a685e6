"""`thorndike train`."""

from itertools import count
from pathlib import Path
from typing import Annotated, Any

import typer

import thorndike as td
from thorndike.cli import agent_options as agents
from thorndike.cli import options, output
from thorndike.cli.options import text
from thorndike.cli.train_game import train_game
from thorndike.errors import InputError
from thorndike.games.catalog import GAMES, game_name

_FILES = "train.run", "policy.csv", "episodes.csv", "report.html"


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
    out: options.Out = None,
    overwrite: options.Overwrite = False,
    json: options.Json = False,
) -> None:
    """Learn a policy or a game, and say how far it is from optimal."""
    if game := game_name(problem):
        written = options.given(
            episodes=episodes,
            alpha=alpha,
            epsilon=epsilon,
            initial=initial,
            steps=steps,
            tolerance=tolerance,
            gamma=gamma,
            epsilon_decay=epsilon_decay,
            planning_steps=planning_steps,
            time_limit=time_limit,
        )
        settings = {"agent": agent, "opponent": opponent, "seat": seat, "seed": seed}
        settings |= written | options.assignments([*(agent_option or []), *(problem_option or [])])
        train_game(game, settings | {"resume": resume}, save, out, overwrite, json)
        return
    if opponent or seat:
        raise InputError(
            f"--opponent and --seat are for games, and {problem!r} is none of {', '.join(GAMES)}."
        )
    saves = [*output.files_in(out, _FILES[0]), *filter(None, [save])]
    continues = resume is not None and any(path.resolve() == resume.resolve() for path in saves)
    output.claim([*output.files_in(out, *_FILES), *saves], overwrite or continues)
    chosen = options.given(
        alpha=alpha,
        epsilon=epsilon,
        epsilon_decay=epsilon_decay,
        planning_steps=planning_steps,
        initial=initial,
    )
    try:
        run = td.train(
            td.problem(
                problem,
                **options.assignments(problem_option) | options.given(time_limit=time_limit),
            ),
            agents.chosen_agent(agent, chosen | options.assignments(agent_option)),
            **options.given(steps=steps, episodes=episodes, tolerance=tolerance, gamma=gamma),
            seed=seed,
            resume=resume,
        )
    except td.Interrupted as stop:
        _keep(stop.run, saves)
        raise typer.Exit(130) from None
    try:
        _finish(run, saves, out, json)
    except KeyboardInterrupt:  # Scoring a large model takes a while too.
        _keep(run, saves)
        raise typer.Exit(130) from None


def _finish(run: Any, saves: list[Path], out: Path | None, json: bool) -> None:
    from thorndike.files.writer import write_table
    from thorndike.reports import wording

    for path in saves:
        run.save(path)
    if out:
        write_table(out / "policy.csv", run.columns())
        write_table(
            out / "episodes.csv",
            {"episode": range(1, run.episodes + 1), "return": run.returns, "steps": run.lengths},
        )
        td.report(run, out / "report.html")
    if json:
        names = "steps", "episodes", "start_value", "optimal_value", "gap", "diagnostics"
        about = {
            name: getattr(run.summary, name)
            for name in ("problem", "agent", "gamma", "seed", "stopped")
        }
        output.say_json(about | {name: getattr(run, name) for name in names})
        return
    output.say_result(
        wording.run_title(run), wording.run_verdict(run), wording.run_facts(run), run.diagnostics
    )
    if out:
        output.say(f"\nReport: {out / 'report.html'}")


def _keep(run: Any, saves: list[Path]) -> None:
    spare = (Path(f"interrupted-{number}.run") for number in count(1))
    path = saves[0] if saves else next(path for path in spare if not path.exists())
    run.save(path, score=False)
    output.complain(
        f"Stopped after {run.steps:,} steps. To go on, repeat the command with --resume {path}"
    )
