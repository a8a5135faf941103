"""Typed columns: what a cell means, beside the text that its owner sees."""
