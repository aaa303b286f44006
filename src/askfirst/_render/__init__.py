"""Drawing results. Nothing is computed here."""
