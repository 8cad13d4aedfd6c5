"""LWPR against its rivals, on real faces."""
