"""Autotiling, drawing, pictures, users' tilesets and repair."""

import itertools
import json
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import tileloom as tl
from sweeps import FAR, Call, Job, Sized
from tileloom.art.painted import STYLES

FOLDER = tempfile.TemporaryDirectory()
PAINTED_SIDE = 256
"""A scene holds a grid for each layer of each kind: gigabytes for every style at 1024²."""


def cases() -> Iterator[Sized | Call]:
    yield from _shore()
    yield from _pictures()
    yield from _sheets()
    yield from _painted_art()
    yield from _drawing()
    yield from _users_tilesets()


def speckle(side: int, sorts: int) -> np.ndarray:
    """Every tile unlike its neighbours: the worst case of any autotiling."""
    return np.random.default_rng(1).integers(sorts, size=(side, side), dtype=np.uint8)


def static(side: int) -> np.ndarray:
    """A picture of random colours and opacities, which nothing can skip or compress."""
    return np.random.default_rng(1).integers(256, size=(side, side, 4), dtype=np.uint8)


class Speckle(tl.Stage):
    names: tuple[str, ...]

    @property
    def kinds(self) -> tuple[str, ...]:
        return self.names

    def apply(self, area: tl.Area) -> None:
        values = np.array([area.kind(name) for name in self.names], dtype=np.uint8)
        area["ground"] = values[(area.random() * len(values)).astype(np.int64)]


def every_style(copies: int = 1) -> tl.World:
    kinds = [
        tl.Kind(name=f"{style} {copy}", colour=f"#{number * 70_001:06x}", style=style)
        for number, (style, copy) in enumerate(itertools.product(STYLES, range(copies)))
    ]
    return tl.World([Speckle(names=[kind.name for kind in kinds])], 1, kinds=kinds, threads=1)


def star_set(terrains: int, tile_size: int = 16) -> tl.TilesetFile:
    """A Tiled set whose terrains meet only the first, and have no diagonals."""
    pairs = (p for other in range(2, terrains + 1) for p in itertools.product((1, other), repeat=4))
    ids = sorted({(0, b, 0, d, 0, c, 0, a) for a, b, c, d in pairs if not a == d != b == c})
    wang_set = {
        "colors": [{"name": name} for name in _terrain_names(terrains)],
        "wangtiles": [{"tileid": cell, "wangid": wang_id} for cell, wang_id in enumerate(ids)],
    }
    size = {"tilewidth": tile_size, "tileheight": tile_size}
    path = Path(FOLDER.name, f"{terrains} of {tile_size}.tsj")
    path.write_text(json.dumps({"image": f"{path.stem}.png", **size, "wangsets": [wang_set]}))
    pixels = static(tile_size * (int(len(ids) ** 0.5) + 1)) | np.uint8([0, 0, 0, 255])
    path.with_suffix(".png").write_bytes(tl.encode_png(pixels))
    return tl.TilesetFile(file=path)


def star_world(terrains: int, tileset: tl.TilesetFile) -> tl.World:
    kinds = [tl.Kind(name=name, colour="#888") for name in _terrain_names(terrains)]
    stage = Speckle(names=_terrain_names(terrains))
    return tl.World([stage], 1, kinds=kinds, tileset=tileset, threads=1)


def _terrain_names(count: int) -> list[str]:
    return [f"terrain {number}" for number in range(count)]


def _shore() -> Iterator[Sized | Call]:
    kinds, valley = speckle(4096, 3), tl.load("valley", "sweep", threads=1)
    edit = partial(tl.retile_shore, tl.shore_tiles(kinds), kinds, tl.Rect(9, 9, 1, 1))
    yield Sized("`shore_tiles`", lambda side: partial(tl.shore_tiles, speckle(side, 3), (FAR, -9)))
    yield Call("`retile_shore`, a tile of 4096²", lambda: edit)
    yield Call("`shore_mask`, a tile of 4096²", lambda: partial(tl.shore_mask, kinds, 9, 9))
    yield Call("`shore_hash`", lambda: partial(tl.shore_hash, FAR, -FAR))
    yield Call("`shore_variant`", lambda: partial(tl.shore_variant, FAR, -FAR))
    shore = partial(tl.ShoreTileset, valley.kinds, tl.scene(valley, 0, 0, 1, 1).sheet)
    yield Call("`ShoreTileset`", lambda: shore)
    yield Sized("`scene` of `valley`", partial(_fresh_scene, valley))


def _png_file(side: int) -> Path:
    path = Path(FOLDER.name, f"{side}.png")
    if not path.exists():
        path.write_bytes(tl.encode_png(static(side)))
    return path


def _pictures() -> Iterator[Sized | Call]:
    yield Sized("`encode_png`, static", lambda side: partial(tl.encode_png, static(side)))
    yield Sized("`load_picture`, static", lambda side: partial(tl.load_picture, _png_file(side)))
    yield Sized("`pixel_digest`", lambda side: partial(tl.pixel_digest, static(side)))
    yield Sized("`diff_pictures`", lambda s: partial(tl.diff_pictures, static(s), ~static(s)))
    yield Sized("`blit`, both translucent", lambda s: partial(tl.blit, static(s), ~static(s)))
    yield Call(
        "`blit`, 16² onto part of 2048²",
        lambda: partial(tl.blit, static(2048)[5:-5, 5:-5], static(16), (99, 99)),
    )


def _sheets() -> Iterator[Sized | Call]:
    def sheet(side: int) -> tl.Sheet:
        return tl.Sheet.from_picture(static(side), 30, margin=1, spacing=2)

    yield Sized("`Sheet.from_picture`", lambda s: partial(tl.Sheet.from_picture, static(s), 30))
    yield Sized("`Sheet.from_file`", lambda side: partial(tl.Sheet.from_file, _png_file(side), 30))
    yield Call("`sheet.place`", lambda: partial(sheet(1024).place, 999))
    yield Sized("`sheet.picture`", lambda side: sheet(side).picture)
    yield Sized("`sheet.resized`, 30 pixels to 23", lambda side: partial(sheet(side).resized, 23))


def _painted_art() -> Iterator[Sized | Call]:
    for world in every_style(), every_style(copies=7):
        kinds = f"{len(world.kinds)} kinds"
        yield Call(f"`PaintedTileset`, painting {kinds}", lambda w=world: partial(_paint, w))
        yield Sized(f"`scene`, {kinds} in speckle", partial(_fresh_scene, world), PAINTED_SIDE)
    overworld = tl.load("overworld", "sweep", threads=1)
    yield Sized("`scene` of `overworld`", partial(_fresh_scene, overworld), PAINTED_SIDE)
    for w, h in (1, 1), (4096, 1), (1, 4096):
        job = partial(tl.scene, overworld, 5, 5, w, h)
        yield Call(f"`scene` of `overworld`, {w}x{h} again", lambda job=job: job)


def _paint(world: tl.World) -> tl.Sheet:
    return tl.PaintedTileset(world.kinds, world.surfaces).sheet


def _fresh_scene(world: tl.World, side: int, until: str | None = None) -> Job:
    world.clear_cache()
    return partial(tl.scene, world, FAR, -FAR, side, side, until=until)


def _drawing() -> Iterator[Sized | Call]:
    world = every_style()

    def drawing(scale: int, side: int) -> Job:
        tiles = max(side // scale, 1)
        return partial(tl.draw_scene, tl.scene(world, 0, 0, tiles, tiles), scale)

    def peeping() -> Job:
        cells = tl.TileLayer("speckle", speckle(4096, 256))
        scene = tl.Scene(tl.Rect(0, 0, 4096, 4096), world.tileset.sheet, (cells,))
        return partial(tl.draw_onto, static(64), scene, (-4000, -4000))

    for scale in 5, 16, 37, 256:
        yield Sized(f"`draw_scene`, pixels at scale {scale}", partial(drawing, scale))
    yield Call("`draw_onto`, 64² pixels of a 4096² `Scene`", peeping)


def _users_tilesets() -> Iterator[Sized | Call]:
    for terrains, size in (4, 16), (4, 256), (100, 32):
        name = f"{terrains} terrains of {size} px"
        load = partial(star_world, terrains, star_set(terrains, size))
        yield Call(f"`World` with a `TilesetFile`, {name}", lambda load=load: load)
        if size < 256:
            scene = partial(_fresh_scene, load())
            yield Sized(f"`scene` after `Repair`, {name}", scene, 512)
            yield Sized(f"`scene` before it, {name}", partial(scene, until="speckle"), 128)
    wrong = tl.TilesetFile(file=_png_file(1536), layout="blob", tile_size=32)
    yield Call("`TilesetFile.notes`, guessing a layout in 1536² pixels", lambda: wrong.notes)
    for set_type in "corner", "edge", "mixed":
        yield Sized(f"`repair_terrains`, speckle, {set_type} set", partial(_repairing, set_type))


def _repairing(set_type: str, side: int) -> Job:
    """Five terrains in a chain, with a solid cell each and no transition."""
    patterns = [(terrain,) * (4 if set_type == "corner" else 9) for terrain in range(5)]
    drawable = tl.DrawablePatterns(type=set_type, patterns=patterns, parents=[0, 0, 1, 2, 3])
    return partial(tl.repair_terrains, speckle(side, 5), drawable, origin=(FAR, -FAR))
