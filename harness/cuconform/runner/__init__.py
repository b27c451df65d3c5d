"""Planning cells and running them under pytest."""
