"""Training and test runs, and the files that they leave."""
