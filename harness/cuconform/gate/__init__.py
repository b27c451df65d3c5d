"""Holding a run against a baseline: the known findings, and what passed."""
