"""`World` and `load`."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from tileloom.art.sprites import SpriteAtlas
from tileloom.art.tileset import Tileset
from tileloom.core.errors import about, real, whole
from tileloom.core.files import PathLike
from tileloom.core.rect import MAX_COORDINATE, Rect, checked_window
from tileloom.core.seed import Seed, SeedLike
from tileloom.engine.evaluator import Evaluator, Progress, default_threads
from tileloom.engine.features import SIXTEENTHS, Features, Marker, PropClip
from tileloom.engine.field import Field, Sampler
from tileloom.engine.kinds import Kind
from tileloom.engine.model import Model
from tileloom.engine.patch import Patch
from tileloom.engine.pipeline import DEFAULT_CACHE_BYTES, Pipeline
from tileloom.engine.plan import Regions
from tileloom.engine.stage import Stage
from tileloom.generators.handmade import Map
from tileloom.recipe.maps import with_maps_read
from tileloom.recipe.plates import Plates
from tileloom.recipe.reader import read_recipe
from tileloom.recipe.recipe import Recipe
from tileloom.recipe.tileset_file import TilesetFile
from tileloom.recipe.tilesets import with_tileset, without_tileset
from tileloom.world import travel

MAX_THREADS = 1024


class World:
    """Tiles as a pure function of recipe, seed and position. Any thread may read it.

    >>> import tileloom as tl
    >>> world = tl.World([tl.Terrain()], seed=42)
    >>> whole, part = world.read(-8, -8, 16, 16), world.read(0, 0, 8, 8)
    >>> bool((whole.layers["ground"][8:, 8:] == part.layers["ground"]).all())
    True

    `stages` is a list of stages, or a whole `Recipe`; the arguments that are given take the
    place of the recipe's. Without any seed the world takes a fresh one, kept in `seed`.
    """

    def __init__(
        self,
        stages: Sequence[Stage] | Recipe,
        *,
        seed: "SeedLike | None" = None,
        bounds: tuple[int, int, int, int] | None = None,
        kinds: Sequence[Kind | str] | None = None,
        surfaces: Sequence[Kind | str] | None = None,
        fields: Mapping[str, Field] | None = None,
        tileset: "PathLike | TilesetFile | None" = None,
        threads: int | None = None,
        cache_bytes: int = DEFAULT_CACHE_BYTES,
    ) -> None:
        if tileset is not None and isinstance(stages, Recipe):
            stages = without_tileset(stages)
        parts: dict[str, Any] = dict(stages) if isinstance(stages, Recipe) else {"stages": stages}
        given: dict[str, Any]
        given = dict(seed=seed, bounds=bounds, kinds=kinds, surfaces=surfaces, fields=fields)  # noqa: C408
        given |= {"tileset": tileset}
        parts |= {name: value for name, value in given.items() if value is not None}
        self.seed = Seed.random() if parts.get("seed") is None else Seed(parts["seed"])
        parts["seed"] = self.seed
        recipe, self._plates = Recipe(**parts), Plates()
        recipe, tiles = with_tileset(with_maps_read(recipe))
        measured = tuple(map(self._plates.measured, recipe.stages))
        self.recipe = recipe = recipe.model_copy(update={"stages": measured})
        """The resolved recipe: it holds each plate's footprints, so it needs no art to be read."""
        self.bounds: Rect | None = recipe.bounds
        self.threads = whole(
            "threads", default_threads() if threads is None else threads, 1, MAX_THREADS
        )
        self.pipeline = Pipeline(
            recipe.stages,
            self.seed,
            bounds=recipe.bounds,
            kinds=recipe.kinds,
            surfaces=recipe.surfaces,
            fields=recipe.fields,
            cache_bytes=whole("cache_bytes", cache_bytes, 0, 2**62),
        )
        self.kinds, self.surfaces = self.pipeline.context.kinds, self.pipeline.context.surfaces
        self.tileset: Tileset = tiles
        """What `render` draws the world with."""
        self.clips: tuple[PropClip, ...] = tuple(self.pipeline.clips)
        """The stage and name behind each prop's `clip` number."""
        self._evaluator = Evaluator(self.pipeline, self.pipeline.steps)

    @property
    def sources(self) -> tuple[Path, ...]:
        """The user's tileset and map files, which no output may overwrite."""
        maps = (stage.file for stage in self.recipe.stages if isinstance(stage, Map))
        return (*self.tileset.sources, *filter(None, maps))

    @cached_property
    def atlas(self) -> SpriteAtlas:
        """What `render` draws the props with."""
        return self._plates.atlas(step.stage for step in self.pipeline.steps)

    def read(
        self,
        x: int,
        y: int,
        w: int,
        h: int,
        *,
        until: str | None = None,
        progress: Progress | None = None,
    ) -> Patch:
        """The `w` by `h` tiles from `(x, y)`; with `until`, as the stage of that name left them.

        Outside a bounded world the ground is `OFF_MAP`.
        """
        return self.read_around(checked_window(x, y, w, h), 0, until=until, progress=progress)

    def read_around(
        self,
        window: Rect,
        margin: int,
        *,
        until: str | None = None,
        progress: Progress | None = None,
    ) -> Patch:
        """A checked window with a margin, which may lie past the last coordinate."""
        evaluator = self._evaluator
        if until is not None:
            evaluator = Evaluator(self.pipeline, self.pipeline.until(until))
        layers = evaluator.read(window.grown(margin), self.threads, progress)
        return Patch(layers, self.kinds, self.surfaces)

    def props_in(self, x: int, y: int, w: int, h: int) -> Features:
        """The props whose footprints touch these tiles, back to front."""
        return self.read(x, y, w, h).props

    def props_at(self, x: float, y: float) -> Features:
        """The props whose footprints hold a point. `(2.5, 0.5)` is the middle of tile `(2, 0)`."""
        x, y = (
            math.floor(real(name, value, -MAX_COORDINATE, MAX_COORDINATE) * SIXTEENTHS)
            for name, value in (("x", x), ("y", y))
        )
        props = self.props_in(x // SIXTEENTHS, y // SIXTEENTHS, 1, 1)
        across, down = x - props["x"], y - props["y"]
        return props[(across >= 0) & (across < props["w"]) & (down >= 0) & (down < props["h"])]

    def spawn(self) -> tuple[int, int]:
        """A walkable tile to start a game on."""
        return travel.spawn(self)

    def find(
        self, kind: str, near: tuple[int, int] = (0, 0), radius: int = travel.SEARCH_RADIUS
    ) -> Marker | None:
        """The nearest marker, ground, surface or biome of that name, if one is within `radius`."""
        return travel.find(self, kind, near, radius)

    def path(self, start: tuple[int, int], goal: tuple[int, int]) -> list[tuple[int, int]] | None:
        """The tiles of a walk from `start` to `goal`, both included, or None if none is found."""
        return travel.path(self, start, goal)

    def enter(self, entrance: Marker) -> tuple["World", ...]:
        """The floors of the dungeon under a marker, from the top down, as bounded worlds."""
        recipes = travel.floor_recipes(self, entrance)
        return tuple(World(recipe, threads=self.threads) for recipe in recipes)

    def field(self, name: str) -> Sampler:
        """A field of the recipe or of one of its stages, such as `temperature`."""
        return self.pipeline.context.field(name)

    def plan(self, name: str) -> Regions[object]:
        """A plan of one of the stages."""
        return self.pipeline.context.plan(name)

    def clear_cache(self) -> None:
        """Free the memory of stored blocks and plans. No result changes."""
        self.pipeline.cache.clear()

    def __reduce__(self) -> tuple[Any, ...]:
        # Another process needs only the recipe to make the same tiles.
        budget = self.pipeline.cache.budget
        return partial(World, threads=self.threads, cache_bytes=budget), (self.recipe,)

    def __repr__(self) -> str:
        stages = ", ".join(stage.name for stage in self.recipe.stages)
        return f"<World of {stages}; seed {self.seed}; {self.bounds or 'endless'}>"


def load(
    source: PathLike,
    seed: "SeedLike | None" = None,
    *,
    tileset: "PathLike | TilesetFile | None" = None,
    threads: int | None = None,
    cache_bytes: int = DEFAULT_CACHE_BYTES,
    types: Iterable[type[Model]] = (),
) -> World:
    """Open a preset by name, or a recipe file.

    `types` are your own `Stage` and `Field` classes, for a recipe that names them.
    """
    recipe = read_recipe(source, types)
    with about(source):
        return World(recipe, seed=seed, tileset=tileset, threads=threads, cache_bytes=cache_bytes)
