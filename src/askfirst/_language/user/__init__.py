"""What a user's message says."""
