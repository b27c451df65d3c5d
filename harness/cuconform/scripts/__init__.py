"""What the player is told to do: the sweep and the replay of recordings."""
