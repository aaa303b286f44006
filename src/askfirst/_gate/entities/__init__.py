"""Which record the user means, and what may be shown while that is not known."""
