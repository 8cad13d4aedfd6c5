"""Fixed, calibrated cameras in; each person's head position and pan out."""
