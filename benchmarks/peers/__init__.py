"""Other programs, as opponents and oracles."""
