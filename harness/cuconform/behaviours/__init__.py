"""Short programs whose answers a GPU gives, and that the stand-in is held to."""
