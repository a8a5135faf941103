"""From system acts to text."""
