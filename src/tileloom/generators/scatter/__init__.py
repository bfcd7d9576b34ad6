"""scatter."""

__all__: list[str] = []
