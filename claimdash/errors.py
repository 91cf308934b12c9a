"""The one exception that users see."""


class ClaimdashError(Exception):
    """A problem that the user can fix. The message names the thing and the next step, in plain text."""
