"""Finding, reading and joining a data set."""
