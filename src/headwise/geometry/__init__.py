"""Cameras, rigs and angles: the only home of projection and wrapping."""
