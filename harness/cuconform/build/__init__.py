"""Everything that is compiled, generated or fetched into the cache."""
