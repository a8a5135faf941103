"""Learning the parser's weights: `python -m gpdial.experiment.understanding SHARED`."""
