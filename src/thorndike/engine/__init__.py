"""Parts, their compilation, randomness and the contracts between them."""
