"""Questions that wait for their answer, and the right to resume from one."""
