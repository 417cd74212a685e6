"""`thorndike train GAME`."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from thorndike.cli import output
from thorndike.cli.saving import claim_saves, keep_and_exit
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
    saves = claim_saves("train.player", pages, out, save, settings["resume"], overwrite)
    try:
        player = games.train_game(name, **settings)
    except GameInterrupted as stop:
        keep_and_exit(stop.player.save, saves, ".player", f"{stop.player.episodes:,} games")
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
