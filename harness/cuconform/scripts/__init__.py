"""What the player reads: programs, lowered to operations on memory."""
