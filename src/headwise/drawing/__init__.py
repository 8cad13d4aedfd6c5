"""Annotated camera views and floor plans, drawn with OpenCV alone."""
