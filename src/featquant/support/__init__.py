"""Files, hashes, optional libraries and the limits of this machine."""
