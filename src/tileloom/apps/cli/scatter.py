"""Not built yet."""


def scatter() -> None:
    """Not built yet."""
    raise NotImplementedError
