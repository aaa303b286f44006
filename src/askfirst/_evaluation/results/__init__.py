"""From scored episodes to the statistics, the verdict and the report."""
