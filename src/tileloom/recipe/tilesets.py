"""From a recipe's `tileset` to the art that draws it, and to the repair that the art needs."""

from tileloom.art.autotile.binding import THE_REST, Binding, bind, tree_for
from tileloom.art.autotile.completed import CompletedTileset
from tileloom.art.autotile.coverage import Coverage
from tileloom.art.autotile.matcher import WangTileset
from tileloom.art.painted import PaintedTileset, paint_shore_sheet
from tileloom.art.shore import SHORE_SET, ShoreTileset
from tileloom.art.tileset import Tileset
from tileloom.art.wang import NOTHING, WangSet
from tileloom.core.errors import about
from tileloom.engine.kinds import Kind, Kinds
from tileloom.engine.pipeline import flattened, kind_tables
from tileloom.engine.stage import Stage
from tileloom.generators.handmade import Drawable, Repair
from tileloom.recipe.recipe import Recipe
from tileloom.recipe.tileset_file import Art, TilesetFile


def with_tileset(recipe: Recipe) -> tuple[Recipe, Tileset]:
    """The art of `recipe`, and `recipe` with the art's files and repair frozen into it."""
    choice = recipe.tileset
    if isinstance(choice, str):
        return recipe, _built_in(choice, *_tables(recipe))
    art = choice.read()
    stages = recipe.stages
    with about(choice.file):
        # A tileset with `contents` was resolved before, and its repair stays as it was frozen.
        if not choice.contents and (repair := _repair(recipe, choice, art.wang_set)):
            first = next((n for n, s in enumerate(stages) if _places_props(s)), len(stages))
            stages = (*stages[:first], repair, *stages[first:])
        frozen = choice.model_copy(update={"contents": art.contents})
        recipe = recipe.model_copy(update={"stages": stages, "tileset": frozen})
        return recipe, _from_art(recipe, choice, art)


def without_tileset(recipe: Recipe) -> Recipe:
    """`recipe` with the built-in art, and without the repair that its own tileset brought."""
    stages = tuple(stage for stage in recipe.stages if not isinstance(stage, Repair))
    return recipe.model_copy(update={"stages": stages, "tileset": "painted"})


def _tables(recipe: Recipe) -> tuple[Kinds, Kinds]:
    return kind_tables(list(flattened(recipe.stages)), recipe.kinds, recipe.surfaces)


def _places_props(stage: Stage) -> bool:
    return any("props" in part.writes for part in flattened([stage]))


def _built_in(name: str, kinds: Kinds, surfaces: Kinds) -> Tileset:
    if name == "painted":
        return PaintedTileset(kinds, surfaces)
    rock, soil, water = (
        kinds[kinds.value(name)] if name in kinds else Kind.model_validate({"name": name})
        for name in ("rock", "soil", "water")
    )
    return ShoreTileset(kinds, paint_shore_sheet(rock, soil, water))


def _binding(recipe: Recipe, choice: TilesetFile, wang_set: WangSet) -> Binding:
    kinds, surfaces = _tables(recipe)
    stated = dict(choice.map)
    if choice.layout and wang_set is not SHORE_SET:
        # No kind is named after a plain sheet's terrains, so it draws where one can walk.
        stated = stated or {kind.name: "inside" for kind in kinds if kind.walkable}
        stated.setdefault(THE_REST, "outside")
    # The default kinds are in every world that lists none, whether or not it uses them.
    named = [*recipe.kinds, *(kind for stage in flattened(recipe.stages) for kind in _kinds(stage))]
    required = {kind if isinstance(kind, str) else kind.name for kind in named}
    return bind(wang_set, kinds, surfaces, stated, required)


def _kinds(stage: Stage) -> list[str | Kind]:
    if isinstance(stage, Repair):
        return []
    return [stage.kinds] if isinstance(stage.kinds, str | Kind) else list(stage.kinds)


def _from_art(recipe: Recipe, choice: TilesetFile, art: Art) -> Tileset:
    (kinds, surfaces), binding = _tables(recipe), _binding(recipe, choice, art.wang_set)
    own: WangTileset | ShoreTileset
    if art.wang_set is SHORE_SET:
        looks = {name: SHORE_SET.terrain_name(terrain) for name, terrain in binding.ground.items()}
        own = ShoreTileset(kinds, art.sheet, {kind.name: "soil" for kind in kinds} | looks)
        binding = binding._replace(surfaces={})
    else:
        own = WangTileset(art.sheet, art.wang_set, binding, kinds, surfaces)
    return CompletedTileset(own, binding, kinds, surfaces, choice.paths(art))


def _repair(recipe: Recipe, choice: TilesetFile, wang_set: WangSet) -> Repair | None:
    if wang_set is SHORE_SET or any(isinstance(stage, Repair) for stage in recipe.stages):
        return None
    kinds, binding = _tables(recipe)[0], _binding(recipe, choice, wang_set)
    coverage = Coverage(wang_set)
    tree = tree_for(coverage, binding, kinds)
    if coverage.is_complete(tree):
        return None
    order = list(tree)
    drawable = Drawable(
        type=wang_set.type,
        patterns=tuple(sorted(coverage.patterns(order))),
        parents=tuple(order.index(parent) for parent in tree.values()),
    )
    becomes = tuple(_kind_for(terrain, wang_set, binding, kinds) for terrain in order)
    return Repair(
        drawable=drawable,
        ground_terrains={name: order.index(terrain) for name, terrain in binding.ground.items()},
        surface_terrains={name: order.index(terrain) for name, terrain in binding.surfaces.items()},
        becomes=becomes,
    )


def _kind_for(terrain: int, wang_set: WangSet, binding: Binding, kinds: Kinds) -> Kind:
    """The first walkable kind of a terrain, or else its first, or else a new one of its name."""
    own = [kind for kind in kinds if binding.ground.get(kind.name, NOTHING) == terrain]
    if own:
        return max(own, key=lambda kind: kind.walkable)
    colour = wang_set.terrains[terrain - 1].colour if terrain else "#808080"
    return Kind(name=wang_set.terrain_name(terrain), colour=colour)
