"""Booking a row: the talk about it, the record of it, and the back end that makes it."""
