"""Checks that a part keeps the contract that training, chat and serving rely on."""
