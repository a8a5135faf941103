"""A custom action: `GPDIAL_DOMAIN=D python -m rasa_sdk --actions gpdial.adapters.rasa`."""

from .action import ActionGpdial

__all__ = ["ActionGpdial"]
