"""The hierarchical image guesser of Zhang, Zhao and Yu (2018)."""
