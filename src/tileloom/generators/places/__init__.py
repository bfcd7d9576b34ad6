"""Towns, roads and dungeon entrances."""

__all__: list[str] = []
