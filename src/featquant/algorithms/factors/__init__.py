"""Models of latent factors."""
