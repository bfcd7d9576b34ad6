"""From a preset's name, a recipe file, a save or a baked store to a world."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from tileloom.core.errors import TileloomError, about, quote
from tileloom.core.extras import needs_extra
from tileloom.core.files import PathLike
from tileloom.core.seed import Seed, SeedLike
from tileloom.engine.edits.chunks import KEEP, TILES, tiles_of, with_grounds
from tileloom.engine.edits.ledger import TOP, Chunks
from tileloom.engine.kinds import Kinds
from tileloom.recipe.parts import Own
from tileloom.recipe.preset_files import preset_names
from tileloom.recipe.reader import read_recipe
from tileloom.recipe.recipe import Recipe
from tileloom.recipe.tileset_file import TilesetFile
from tileloom.storage.saves import Saved, is_save, read_save
from tileloom.world.game import Game

if TYPE_CHECKING:
    from tileloom.world.world import World


@dataclass(frozen=True)
class Source:
    """What a name or a path turned out to hold."""

    name: PathLike
    recipe: Recipe
    file: Path | None
    """None for a preset."""
    saved: Saved | None = None
    attach_store: Callable[["World"], None] | None = None
    """For a baked store: make the saved world read from it."""

    def open(
        self,
        make: Callable[..., "World"],
        seed: "SeedLike | None",
        tileset: "PathLike | TilesetFile | None",
    ) -> "World":
        files = [self.file] if self.file else []
        if not (self.saved and self.file):
            world = make(self.recipe, seed=seed, tileset=tileset)
            world._game.sources = tuple(files)
            return world
        if seed is not None and Seed(seed) != self.recipe.seed:
            raise TileloomError(
                f"it was saved with seed {quote(str(self.recipe.seed))}, got {quote(seed)}; "
                "leave the seed out"
            )
        world = make(self.recipe)
        Game.resume(world, self.saved, self.file)
        if tileset is None:
            if self.attach_store:
                self.attach_store(world)
            return world
        # Other art may repair the ground in another way, so this is a new game with the old edits.
        redrawn, edits = make(self.recipe, tileset=tileset), self.saved.edits
        edits = edits | {TOP: _renumbered(edits.get(TOP, {}), world.kinds, redrawn.kinds)}
        redrawn._join(Game(redrawn, edits, self.saved.data, files), TOP)
        return redrawn


def read_source(source: PathLike, types: Own = ()) -> Source:
    if isinstance(source, str) and source.lower() in preset_names():
        return Source(source, read_recipe(source, types), None)
    path = Path(source).absolute()
    if os.path.isfile(path / "zarr.json"):  # noqa: PTH113 - Path raises for a name too long.
        with needs_extra("bake"):
            from tileloom.world.baking.reader import open_store
        with about(source):
            save, attach = open_store(path)
            saved = read_save(save, types)
        return Source(source, saved.bundle, save, saved, attach)
    if not is_save(path):
        return Source(source, read_recipe(source, types), path)
    with about(source):
        saved = read_save(path, types)
    return Source(source, saved.bundle, path, saved)


def _renumbered(chunks: Chunks, old: Kinds, new: Kinds) -> Chunks:
    """Edits for a world whose ground has other bytes, as a tileset can add kinds of its own."""
    tiles = [(key, chunk) for key, chunk in chunks.items() if key[0] == TILES]
    grounds = np.arange(256, dtype=np.uint8)
    for value in np.unique(tiles_of(tiles)[2]):
        if value != KEEP:
            with about("its edits use a kind that only its own tileset has"):
                grounds[value] = new.value(old[value].name)
    return chunks | {key: with_grounds(chunk, grounds) for key, chunk in tiles}
