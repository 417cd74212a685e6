"""Learners, exploration rules, schedules and learned models."""
