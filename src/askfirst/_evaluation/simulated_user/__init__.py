"""The users that answer an agent in an evaluation."""
