"""Judging dialogues with people, whose ratings are few and not always true."""
