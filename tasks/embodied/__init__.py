"""Embodied question answering (Das et al. 2018), in houses of our own making."""
