"""A system policy for ConvLab-3, on MultiWOZ."""

from .policy import Policy, train

__all__ = ["Policy", "train"]
