"""Not built yet."""


def view() -> None:
    """Not built yet."""
    raise NotImplementedError


def serve() -> None:
    """Not built yet."""
    raise NotImplementedError
