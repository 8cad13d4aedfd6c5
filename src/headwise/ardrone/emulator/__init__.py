"""A drone on the loopback interface, for demos and tests."""
