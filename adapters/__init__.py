"""Other people's stacks: PyDial, Gymnasium, Rasa, ConvLab and Stable-Baselines3."""
