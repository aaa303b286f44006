"""Playing labelled conversations to the gate, to count its mistakes with and without a reader."""
