"""What a server keeps. Workers have no state of their own, so this is the truth."""
