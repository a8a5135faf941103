"""Slot filling as a game for comparing ways to adapt."""
