"""Games with a world of their own. None imports another."""
