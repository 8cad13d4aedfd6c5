"""Finding what is wrong with a rig, from its calibration and a sample of its footage."""
