"""What the command tells its user."""

import sys
from functools import cache


class InputError(Exception):
    """A file or an option that cannot be used. The message says what to change."""


@cache
def warn(message: str) -> None:
    """Says each thing once, though a stage may run twice."""
    print(f"kordis-cellml: warning: {message}", file=sys.stderr)
