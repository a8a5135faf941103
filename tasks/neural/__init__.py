"""What the tasks with neural networks share. Only they import PyTorch."""
