"""The saved outcome of a run."""
