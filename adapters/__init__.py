"""Other people's stacks: PyDial, Gymnasium, HTTP and Rasa. Each calls the same turn code."""
