"""The pages of the two photo games."""
