"""The one error that users are meant to see."""


class CannotJudge(Exception):
    """Bad usage, input or environment. The command prints the message and exits with status 2."""
