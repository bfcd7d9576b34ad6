"""Not built yet."""


def play() -> None:
    """Not built yet."""
    raise NotImplementedError
