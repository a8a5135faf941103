"""Domains: slots, values, entities and queries, and their files."""
