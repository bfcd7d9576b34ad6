"""dungeon."""

__all__: list[str] = []
