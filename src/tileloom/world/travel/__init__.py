"""Finding one's way in a world."""

from typing import TYPE_CHECKING

from tileloom.engine.features import Marker
from tileloom.recipe.recipe import Recipe

if TYPE_CHECKING:
    from tileloom.world.world import World

SEARCH_RADIUS = 2048


def spawn(world: "World") -> tuple[int, int]:
    raise NotImplementedError


def find(world: "World", kind: str, near: tuple[int, int], radius: int) -> Marker | None:
    raise NotImplementedError


def path(
    world: "World", start: tuple[int, int], goal: tuple[int, int]
) -> list[tuple[int, int]] | None:
    raise NotImplementedError


def floor_recipes(world: "World", entrance: Marker) -> list[Recipe]:
    raise NotImplementedError
