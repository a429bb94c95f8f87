"""Fit, validate, tune, select features and make lists. No test rating is at hand here."""
