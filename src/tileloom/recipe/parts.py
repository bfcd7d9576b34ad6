"""The stages and fields that a recipe can name by `type`."""

from collections.abc import Iterable
from typing import TypeVar

from tileloom.engine.field import NoiseField
from tileloom.engine.model import Model
from tileloom.engine.stage import type_name
from tileloom.generators import (
    cells,
    dungeon,
    handmade,
    landscape,
    lattice,
    places,
    scatter,
    terrain,
)

_Part = TypeVar("_Part", bound=Model)

_PACKAGES = (terrain, landscape, cells, dungeon, lattice, places, scatter, handmade)


def part_types(base: type[_Part], own: Iterable[type[Model]] = ()) -> dict[str, type[_Part]]:
    """The built-in subclasses of `base`, and those among the caller's `own`, by type name."""
    built_in = [getattr(package, name) for package in _PACKAGES for name in package.__all__]
    return {
        type_name(part).removesuffix("_field"): part
        for part in (NoiseField, *built_in, *own)
        if isinstance(part, type) and issubclass(part, base)
    }
