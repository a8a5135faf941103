"""Dialogue policies learnt with Gaussian processes."""

import lazy_loader

__version__ = "0.2.0"

# The stub lists the public names. Each loads on first use, so `pydial --help` needs no NumPy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
