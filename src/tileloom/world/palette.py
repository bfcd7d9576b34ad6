"""The kinds that a world can show, and its art for them.

An edit may use a built-in kind that the recipe lacks. That kind takes the next free byte, so no
generated tile changes, and is written down among the edits, so that it goes wherever they do.
"""

import threading
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pydantic

from tileloom.art.autotile.completed import CompletedTileset
from tileloom.art.tileset import Tileset
from tileloom.core.errors import TileloomError, quote, unknown
from tileloom.engine.catalogue import CATALOGUE
from tileloom.engine.edits.chunks import ADDED, KEEP, KINDS, TILES, tiles_of, with_grounds
from tileloom.engine.edits.ledger import Chunks
from tileloom.engine.edits.overlay import Overlay
from tileloom.engine.kinds import Kind, Kinds
from tileloom.engine.pipeline import Pipeline
from tileloom.recipe.maps import BUILT_IN_SURFACES
from tileloom.recipe.recipe import Recipe
from tileloom.recipe.tilesets import with_tileset
from tileloom.storage.database import damaged

Names = tuple[str | None, str | None]
"""A ground and a surface, of which one may be left out."""


class Palette:
    def __init__(self, recipe: Recipe, pipeline: Pipeline, tileset: Tileset) -> None:
        self._recipe, self._pipeline, self._lock = recipe, pipeline, threading.Lock()
        self.kinds, self.surfaces = self._own = pipeline.context.kinds, pipeline.context.surfaces
        self.tileset = self._own_tileset = tileset

    def sorted_out(self, kind: str | None, surface: str | None) -> Names:
        """An edit's names, checked. A `kind` that is no ground may be a surface."""
        if kind is None and surface is None:
            raise TileloomError('give a kind, such as "water", or a `surface`')
        if not (isinstance(kind, str | None) and isinstance(surface, str | None)):
            raise TileloomError(
                f"give kinds by name, got {quote(kind)} and surface {quote(surface)}"
            )
        is_surface = kind in self.surfaces or kind in BUILT_IN_SURFACES
        if surface is None and is_surface and kind not in self.kinds:
            return None, kind
        for what, name, table in ("kind", kind, self.kinds), ("surface", surface, self.surfaces):
            if not (name is None or name in table or name in CATALOGUE):
                known = [*table, *self.surfaces] if surface is None else table
                raise unknown(what, name, dict.fromkeys([*(k.name for k in known), *CATALOGUE]))
        return kind, surface

    def paint(self, names: Names, overlay: Overlay) -> int:
        """The brush value for names that are sorted out. New ground clears the surface."""
        kind, surface = names
        if (kind and kind not in self.kinds) or (surface and surface not in self.surfaces):
            self._add(names, overlay)
        ground = KEEP if kind is None else self.kinds.value(kind)
        return ground << 8 | (0 if surface is None else self.surfaces.value(surface))

    def resume(self, chunks: Chunks) -> None:
        """Take up the kinds that earlier edits added."""
        if any(map(chunks.get, ADDED)):
            added = (_decoded(chunks.get(key) or b"[]") for key in ADDED)
            tables = [Kinds([*own, *more]) for own, more in zip(self._own, added, strict=True)]
            self._show(tables, self._art_for(tables))

    def _add(self, names: Names, overlay: Overlay) -> None:
        with self._lock:
            tables = [
                Kinds([*table, Kind.model_validate({"name": name})])
                if name and name not in table
                else table
                for name, table in zip(names, (self.kinds, self.surfaces), strict=True)
            ]
            art = self._art_for(tables)
            # Written down first, or another thread could save a tile whose kind has no name.
            for key, table, own in zip(ADDED, tables, self._own, strict=True):
                overlay.note(key, _encoded([*table][len(own) :]))
            self._show(tables, art)

    def _art_for(self, tables: Sequence[Kinds]) -> Tileset:
        kinds, surfaces = tables
        if not isinstance(self._own_tileset, CompletedTileset):
            listed = {"kinds": (*kinds,), "surfaces": (*surfaces,)[1:]}
            return with_tileset(self._recipe.model_copy(update=listed))[1]
        return self._own_tileset.extended(kinds, surfaces)

    def _show(self, tables: Sequence[Kinds], art: Tileset) -> None:
        kinds, surfaces = tables
        self._pipeline.context = replace(self._pipeline.context, kinds=kinds, surfaces=surfaces)
        self.tileset = art
        self.kinds, self.surfaces = kinds, surfaces


def renumbered(chunks: Chunks, old: Kinds, new: Kinds) -> Chunks:
    """Edits for a world whose ground has other bytes, as a tileset can add kinds of its own."""
    tiles = [(key, chunk) for key, chunk in chunks.items() if key[0] == TILES]
    used = [value for value in np.unique(tiles_of(tiles)[2]) if value != KEEP]
    added = [old[value] for value in used if old[value].name not in new]
    table, grounds = Kinds([*new, *added]), np.arange(256, dtype=np.uint8)
    grounds[used] = [table.value(old[value].name) for value in used]
    moved = {key: with_grounds(chunk, grounds) for key, chunk in tiles}
    return chunks | moved | {KINDS: _encoded(added)}


def _encoded(kinds: list[Kind]) -> bytes:
    return pydantic.TypeAdapter(list[Kind]).dump_json(kinds) if kinds else b""


def _decoded(chunk: bytes) -> list[Kind]:
    try:
        return pydantic.TypeAdapter(list[Kind]).validate_json(chunk)
    except ValueError:
        raise damaged("the kinds that its edits added cannot be read") from None
