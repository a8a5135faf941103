"""Other people's stacks: PyDial, Gymnasium and Rasa."""
