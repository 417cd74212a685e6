"""Representations of action values."""
