"""Tic-tac-toe. A position is nine characters, row by row, and a move is a square from 1 to 9."""

from typing import ClassVar

LINES = (0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)


class TicTacToe:
    marks = "X", "O"
    sides: ClassVar = {"left": (1, 4, 7), "right": (3, 6, 9), "top": (1, 2, 3), "bottom": (7, 8, 9)}

    def start(self) -> str:
        return "." * 9

    def mover(self, board: str) -> int:
        return 1 - board.count(".") % 2

    def moves(self, board: str) -> dict[int, str]:
        if self.winner(board) is not None:
            return {}
        mark = self.marks[self.mover(board)]
        return {n + 1: board[:n] + mark + board[n + 1 :] for n in range(9) if board[n] == "."}

    def winner(self, board: str) -> int | None:
        for a, b, c in LINES:
            if board[a] == board[b] == board[c] != ".":
                return self.marks.index(board[a])
        return None

    def canonical(self, board: str) -> str:
        """The least of the eight boards that turning and flipping give."""
        images = []
        for _ in range(4):
            board = board[6::-3] + board[7::-3] + board[8::-3]
            images += [board, board[6:] + board[3:6] + board[:3]]
        return min(images)

    def inputs(self, board: str, seat: int) -> list[int]:
        """1 for the squares of `seat`, -1 for the other's, and 0 for free ones."""
        return [0 if mark == "." else 1 if mark == self.marks[seat] else -1 for mark in board]

    def show(self, board: str) -> str:
        squares = [str(n + 1) if mark == "." else mark for n, mark in enumerate(board)]
        return "\n---+---+---\n".join(" " + " | ".join(squares[n : n + 3]) for n in (0, 3, 6))
