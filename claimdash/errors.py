"""The one exception that users see."""


class ClaimdashError(Exception):
    """A problem that the user can fix. The message names the thing and the next step, in plain text.

    `option` names the reading option that would settle it, for the command line to point to.
    """

    def __init__(self, message: str, option: str | None = None) -> None:
        super().__init__(message)
        self.option = option


class EmptyError(ClaimdashError):
    """A file or sheet holds no rows, which is no fault in a sheet beside the claims."""
