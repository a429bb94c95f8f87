"""Run a library in a Python environment of its own."""
