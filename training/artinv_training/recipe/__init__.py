"""The recipe that rebuilds the packaged models and data."""
