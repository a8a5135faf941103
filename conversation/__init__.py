"""Dialogues with people: what chat, the Python API and every adapter share."""
