"""Threads and event loops that keep one episode's hang from stopping the others.

anyio's portal and threads contain only two of the eight hangs in `benchmarks/provider_faults.py`.
Async code that blocks its portal times out every other episode, and a thread that hangs keeps the
process from exiting. A portal for each episode breaks a client or a lock that is made at import.
"""
