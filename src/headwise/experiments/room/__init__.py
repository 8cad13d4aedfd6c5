"""FEGA-MTL against its rivals, on simulated heads."""
