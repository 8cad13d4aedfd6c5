"""The error that users are meant to read."""


class InputError(ValueError):
    """Something the user supplied is wrong. The message is one line: the cause and the remedy."""


UNMET_STATUS = 3
"""The exit status of a run that misses a threshold."""
