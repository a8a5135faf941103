"""Simulated users and their goals."""
