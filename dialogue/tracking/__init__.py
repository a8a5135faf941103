"""Belief trackers: from the scored user acts of a turn to the next belief."""
