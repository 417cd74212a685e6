"""The named sparse model, its solvers and exact scoring."""
