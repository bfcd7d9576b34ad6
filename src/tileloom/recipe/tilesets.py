"""From a recipe's `tileset` to the art that draws it."""

from tileloom.art.painted import PaintedTileset, paint_shore_sheet
from tileloom.art.shore import ShoreTileset
from tileloom.art.tileset import Tileset
from tileloom.engine.kinds import Kind, Kinds
from tileloom.recipe.recipe import Recipe


def build_tileset(recipe: Recipe, kinds: Kinds, surfaces: Kinds) -> Tileset:
    if recipe.tileset == "painted":
        return PaintedTileset(kinds, surfaces)
    rock, soil, water = (
        kinds[kinds.value(name)] if name in kinds else Kind.model_validate({"name": name})
        for name in ("rock", "soil", "water")
    )
    return ShoreTileset(kinds, paint_shore_sheet(rock, soil, water))
