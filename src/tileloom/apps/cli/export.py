"""Not built yet."""


def export() -> None:
    """Not built yet."""
    raise NotImplementedError
