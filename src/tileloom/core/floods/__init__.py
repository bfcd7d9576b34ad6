"""core/floods."""

__all__: list[str] = []
