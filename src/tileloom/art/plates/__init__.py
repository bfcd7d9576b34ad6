"""art/plates."""

__all__: list[str] = []
