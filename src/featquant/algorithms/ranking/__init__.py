"""Models that only rank."""
