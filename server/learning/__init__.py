"""The one process that learns from a server's dialogues, and the gate on what it makes."""
