"""The interaction loop, training runs and saved runs."""
