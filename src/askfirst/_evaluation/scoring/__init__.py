"""What one episode shows: whether it passed, what the agent did, and why."""
