"""Adapters that only fit and predict."""
