"""The seed that an app takes when the user gives none."""

import secrets


def short_seed() -> int:
    """Fresh, and short so that it is easy to type again."""
    return secrets.randbelow(10**9)
