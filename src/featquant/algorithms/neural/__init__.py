"""Our PyTorch models."""
