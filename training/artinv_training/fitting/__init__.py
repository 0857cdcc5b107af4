"""Fits each part of a model. None of it needs PyTorch."""
