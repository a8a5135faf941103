"""Gaussian-process regression: arrays in, arrays out, and no word of dialogue."""
