"""Scores, averages and verdicts, computed from stored predictions."""
