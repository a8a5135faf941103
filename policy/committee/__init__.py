"""The Bayesian committee machine over several domains' policies."""
