"""Cases, and loading a suite."""
