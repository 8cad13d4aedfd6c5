"""The two papers' experiments, repeated on the data that we have."""
