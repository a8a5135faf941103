"""Acts, beliefs, trackers, summary actions and masks."""
