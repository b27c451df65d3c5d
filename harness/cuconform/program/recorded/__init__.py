"""A recording as a program."""
