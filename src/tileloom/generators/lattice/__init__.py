"""lattice."""

__all__: list[str] = []
