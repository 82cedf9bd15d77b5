"""Several tables as one, with their rows matched by key."""
