"""What the witness wrote down, and recordings made from it."""
