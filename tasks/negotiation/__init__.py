"""The appointment negotiation game of Laroche and Genevay (2016)."""
