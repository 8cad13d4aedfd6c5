"""Trains the packaged head networks. Only this package needs the `train` extra."""
