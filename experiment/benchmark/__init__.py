"""PyDial's benchmark: its tasks, sweeps over them, and their tables."""
