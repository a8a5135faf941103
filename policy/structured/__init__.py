"""The structured kernel, whose features mean the same in every domain."""
