"""`pydial serve`: an HTTP API over a bot, and a page to talk to it."""
