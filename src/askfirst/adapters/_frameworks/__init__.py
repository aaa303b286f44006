"""What the adapters share whose framework runs the loop and keeps the history."""
