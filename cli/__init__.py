"""The `pydial` command: parse arguments, call one function, show the result."""
