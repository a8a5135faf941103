"""Text to acts, acts to text, and which domain is meant."""
