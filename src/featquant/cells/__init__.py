"""Planning, running and storing cells: one algorithm on one feature set and fold."""
