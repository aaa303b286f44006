"""Threads and event loops that keep one episode's hang from stopping the others."""
