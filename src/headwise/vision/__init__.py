"""What both pipelines see heads with: upright crops, a detector and a descriptor."""
