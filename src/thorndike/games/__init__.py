"""Two-player games: their rules, their opponents, and players trained on them."""
