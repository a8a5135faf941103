"""Results, curves and pictures."""
