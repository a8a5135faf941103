"""PyDial's kernels, on its vector of sorted beliefs."""
