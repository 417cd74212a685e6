"""`thorndike train GAME`."""

from dataclasses import asdict
from itertools import count
from pathlib import Path
from typing import Any

import typer

from thorndike.cli import output
from thorndike.errors import InputError


def train_game(
    name: str,
    settings: dict[str, Any],
    save: Path | None,
    out: Path | None,
    overwrite: bool,
    json: bool,
) -> None:
    from thorndike.api import games
    from thorndike.games.training import GameInterrupted

    for option in settings.keys() & {"source", "progress"}:
        raise InputError(f"Games have no option {option!r}. Leave it out.")
    pages = ["report.html", "curve.csv", *["play.html"] * (name == "tic-tac-toe")]
    saves, resume = (
        [*output.files_in(out, "train.player"), *filter(None, [save])],
        settings["resume"],
    )
    continues = resume is not None and any(path.resolve() == resume.resolve() for path in saves)
    output.claim([*output.files_in(out, *pages), *saves], overwrite or continues)
    try:
        player = games.train_game(name, **settings)
    except GameInterrupted as stop:
        spare = (Path(f"interrupted-{number}.player") for number in count(1))
        stop.player.save(path := saves[0] if saves else next(p for p in spare if not p.exists()))
        output.complain(
            f"Stopped after {stop.player.episodes:,} games. "
            f"To go on, repeat the command with --resume {path}"
        )
        raise typer.Exit(130) from None
    for path in saves:
        player.save(path)
    _finish(player, out, json)


def _finish(player: Any, out: Path | None, json: bool) -> None:
    from thorndike.files.atomic import write_text
    from thorndike.files.writer import write_table
    from thorndike.reports import game_page as words
    from thorndike.reports.game_board import board_html, has_board

    if out:
        write_table(out / "curve.csv", words.curve_columns(player))
        write_text(out / "report.html", words.game_page(player).html())
        if has_board(player):
            write_text(out / "play.html", board_html(player))
    if json:
        about = player.lesson.describe() | {
            "episodes": player.episodes,
            "against": player.opponent.name,
        }
        exact = {"best": asdict(player.best), "can_lose": player.can_lose()} if player.best else {}
        output.say_json(about | asdict(player.score) | {"best": None, "can_lose": None} | exact)
        return
    title, verdict = words.player_title(player), words.player_verdict(player)
    output.say_result(title, verdict, words.player_facts(player), ())
    if out:
        output.say(f"\nReport: {out / 'report.html'}")
        if has_board(player):
            output.say(f"Play it in a browser: {out / 'play.html'}")
