"""A study: its parts put together, loaded, checked and derived."""
