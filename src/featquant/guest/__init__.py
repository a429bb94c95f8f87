"""Code that also runs in an algorithm's own environment: Python 3.9 or later, with no featquant."""
