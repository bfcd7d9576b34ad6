"""Not built yet."""


def bake() -> None:
    """Not built yet."""
    raise NotImplementedError
