"""Calibrations, bags, videos, tables and model files."""
