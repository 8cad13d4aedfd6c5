"""Everything that turns simulation or labelled data into a model."""
