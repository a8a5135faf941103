"""Dialogue policies learnt with Gaussian processes."""
