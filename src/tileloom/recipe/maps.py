"""From a map's file or text to the grid that is frozen into the resolved recipe."""

import csv
import io
import re
import struct
import textwrap
import unicodedata
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

import numpy as np

from tileloom.art.pixels import load_picture, packed
from tileloom.core.arrays import Bytes
from tileloom.core.errors import TileloomError, about, quote, unknown, whole
from tileloom.core.files import as_on_disk, folded, read_bytes, read_text
from tileloom.engine.catalogue import CATALOGUE
from tileloom.engine.kinds import Kind
from tileloom.generators.handmade.maps import MAX_MAP_TILES, Map, MapTile
from tileloom.generators.handmade.underlay import place_in, with_ground_under
from tileloom.recipe.recipe import Recipe

MAX_MAP_BYTES = 2**26
MAX_MAP_LINES = 2**16

BUILT_IN_SURFACES = [name for name in CATALOGUE if CATALOGUE[name].order > CATALOGUE["wall"].order]

_SNIFFED = 2**20
_UNTOUCHED = MapTile.model_construct()
_OTHER_FORMATS = (".bmp", ".gif", ".jpeg", ".jpg", ".webp", ".ods", ".xls", ".xlsx", ".tmj", ".tmx")
# Python's `splitlines` also breaks at form feeds and the like, which no editor shows as lines.
_LINE_END = re.compile(r"\r?\r?\n|\r")

_Grid = tuple[list[MapTile], Bytes]
"""A palette, and each tile's place in it."""


def map_beside(folder: Path, stage: Map) -> Map:
    """`stage`, with the path of its map taken from `folder`."""
    if stage.file is None:
        return stage
    file = folder / as_on_disk(folder, stage.file)
    return stage.model_copy(update={"file": file.absolute()})


def with_maps_read(recipe: Recipe) -> Recipe:
    """`recipe` with the grid of each map in it, so that it needs their files no more."""
    stages = tuple(_read(s, recipe) if isinstance(s, Map) else s for s in recipe.stages)
    bounds = recipe.bounds or (stages[0].rect if isinstance(stages[0], Map) else None)
    return recipe.model_copy(update={"stages": stages, "bounds": bounds})


def _read(stage: Map, recipe: Recipe) -> Map:
    if stage.rows:
        return stage
    file, named = stage.file, _named_tiles(recipe)
    with about(f"stage {stage.name!r}"):
        with about("legend"):
            legend = {
                symbol: named.get(entry) or MapTile(ground=entry)
                if isinstance(entry, str)
                else entry
                for symbol, entry in stage.legend.items()
            }
        if file is None:
            text = textwrap.dedent(_LINE_END.sub("\n", stage.text or "")).lstrip("\n")
            palette, grid = _from_text(text, legend)
        elif file.suffix.lower() in _OTHER_FORMATS:
            raise TileloomError(f"{file}: cannot read that format; save it as a PNG, a CSV or text")
        elif file.suffix.lower() == ".png":
            data = read_bytes(file, MAX_MAP_BYTES)
            if size := re.match(rb"\x89PNG.{8}IHDR(.{8})", data, re.DOTALL):
                with about(file):  # Before decoding, which allows far larger pictures.
                    _checked_shape(*reversed(struct.unpack(">II", size[1])))
            picture = load_picture(file, data)
            with about(file):
                palette, grid = _from_picture(picture, legend)
        else:
            text = read_text(file, MAX_MAP_BYTES)
            with about(file):
                whole("the number of lines", max(map(text.count, "\r\n")), 0, MAX_MAP_LINES)
                if file.suffix.lower() in (".csv", ".tsv"):
                    palette, grid = _from_csv(text, legend, named)
                else:
                    palette, grid = _from_text(text, legend)
        is_level = stage is recipe.stages[0]
        palette, grid = with_ground_under(palette, grid, recipe.kinds, is_level=is_level)
    rows = tuple(row.tobytes().hex() for row in grid)
    return stage.model_copy(update={"palette": tuple(palette), "rows": rows, "text": None})


def _named_tiles(recipe: Recipe) -> dict[str, MapTile]:
    """What each bare name lays. As for an edit, a name that the recipe has as ground is ground."""
    tiles = {"": _UNTOUCHED} | {name: MapTile(ground=name) for name in CATALOGUE}
    surfaces = [*BUILT_IN_SURFACES, *(kind.name for kind in recipe.surfaces)]
    tiles |= {name: MapTile(surface=name) for name in surfaces}
    return tiles | {kind.name: MapTile(ground=kind.name) for kind in recipe.kinds}


def _from_text(text: str, legend: Mapping[str, MapTile]) -> _Grid:
    """Each character is a tile. Editors trim spaces, so short lines are filled up with them."""
    tiles = {unicodedata.normalize("NFC", symbol): tile for symbol, tile in legend.items()}
    if long := [symbol for symbol in tiles if len(symbol) != 1]:
        raise TileloomError(f"legend: a text map's symbols are one character, got {quote(long[0])}")
    tiles.setdefault(" ", _UNTOUCHED)
    lines = _LINE_END.split(unicodedata.normalize("NFC", text))
    if tiles[" "] is _UNTOUCHED:
        lines = [line.rstrip() for line in lines]
    return _from_rows(
        list(enumerate(lines, 1)), " ", lambda symbol: _looked_up(tiles, symbol, "symbol")
    )


def _from_csv(text: str, legend: Mapping[str, MapTile], named: Mapping[str, MapTile]) -> _Grid:
    """Each value is a tile: a key of the legend, the name of a kind, or empty."""
    tiles = {folded(name): tile for name, tile in named.items()}
    tiles |= {folded(symbol): tile for symbol, tile in legend.items()} | dict(legend)
    note = re.match(r"sep=([,;\t|])(?=[\r\n])", text)  # Excel's.
    delimiter = note[1] if note else _delimiter(text, legend)
    values = whole("the number of values", text.count(delimiter), 0, MAX_MAP_TILES)
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        # An empty row has its delimiters. A blank line is none, unless the map is one column.
        rows = [(reader.line_num, row) for row in reader if not values or row[1:] or any(row)]
    except csv.Error as error:
        raise TileloomError(f"line {reader.line_num}: it is not valid CSV: {error}") from None
    for _, row in rows:
        while row and not row[-1].strip() and "" not in legend:
            row.pop()

    def tile_of(value: str) -> MapTile:
        return tiles.get(value.strip()) or _looked_up(tiles, folded(value.strip()), "kind")

    return _from_rows(rows[1:] if note else rows, "", tile_of)


def _delimiter(text: str, symbols: Collection[str]) -> str:
    """The commonest outside quotes, but one that is also a symbol only if no other is there."""
    bare = "".join(text[:_SNIFFED].split('"')[::2])
    return max(",;\t", key=lambda sign: (sign in bare and sign not in symbols, bare.count(sign)))


def _from_rows(
    rows: Sequence[tuple[int, Sequence[str]]], blank: str, tile_of: Callable[[str], MapTile]
) -> _Grid:
    """Each row comes with the number of its line."""
    height = max((y + 1 for y, (_, row) in enumerate(rows) if row), default=0)
    width = max((len(row) for _, row in rows), default=0)
    grid = np.zeros(_checked_shape(height, width), dtype=np.uint8)
    palette, places = [tile_of(blank)], {blank: 0}
    for y, (line, row) in enumerate(rows[:height]):
        for symbol in dict.fromkeys(row):
            if symbol not in places:
                try:
                    places[symbol] = place_in(palette, tile_of(symbol))
                except TileloomError as error:  # Only now, as finding the column takes a while.
                    place = f"line {line}, column {row.index(symbol) + 1}"
                    raise TileloomError(f"{place}: {error}") from None
        grid[y, : len(row)] = list(map(places.__getitem__, row))
    return palette, grid


def _from_picture(picture: Bytes, legend: Mapping[str, MapTile]) -> _Grid:
    """Each pixel is a tile. Those that are more clear than not leave the world as it is."""
    with about("legend"):
        tiles = {Kind(name="key", colour=colour).colour: tile for colour, tile in legend.items()}
    palette, grid = [_UNTOUCHED], np.zeros(picture.shape[:2], dtype=np.uint8)
    colours, unread = packed(picture) & np.uint32(0xFFFFFF), picture[..., 3] >= 128
    while unread.any():
        y, x = divmod(int(unread.argmax()), picture.shape[1])
        colour = "#" + picture[y, x, :3].tobytes().hex()
        if colour not in tiles:
            raise TileloomError(
                f"pixel {x},{y} is {colour}, and the legend has {', '.join(tiles) or 'nothing'}; "
                "add it, or draw without smoothing"
            )
        alike = unread & (colours == colours[y, x])
        grid[alike] = place_in(palette, tiles[colour])
        unread &= ~alike
    return palette, grid


def _looked_up(tiles: Mapping[str, MapTile], symbol: str, what: str) -> MapTile:
    if symbol not in tiles:
        known = [name for name in tiles if name.strip()]
        raise TileloomError(f"{unknown(what, symbol, known)} (or add it to `legend`)")
    return tiles[symbol]


def _checked_shape(h: int, w: int) -> tuple[int, int]:
    if not 0 < w * h <= MAX_MAP_TILES:
        raise TileloomError(f"a map holds 1 to {MAX_MAP_TILES:,} tiles, got {w}x{h}")
    return h, w
