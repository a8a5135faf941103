"""Summary actions, the masks that allow them, and the acts that they stand for."""
