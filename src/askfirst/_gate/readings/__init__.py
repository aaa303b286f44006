"""The gate's side of the reader: what it may see, what it read, and what follows from that."""
