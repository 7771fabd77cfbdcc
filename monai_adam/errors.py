"""The error for mistakes that a user can mend."""


class InputError(ValueError):
    """A bad file or setting. The message is one line that names it; commands print it without a traceback."""
