"""Replaying logs through the gate."""
