"""Policies: the interface, the rules, GP-SARSA, and their files."""
