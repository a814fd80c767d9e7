"""The error that users are meant to read."""


class InputError(ValueError):
    """Bad input, or a run that cannot be trusted. The message names the cause and the remedy."""
