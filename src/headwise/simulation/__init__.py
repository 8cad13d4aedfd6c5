"""Procedural people and rooms, rendered with exact truth."""
