"""Folders that are made once and kept, by their content and the system."""
