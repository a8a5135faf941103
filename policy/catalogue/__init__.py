"""Deciding with a catalogue: the GP's features and its columns' own weights, and rules."""
