"""Chunks: squares of a world that are ready to show and to walk on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from tileloom.art.draw import draw_scene
from tileloom.art.pixels import packed
from tileloom.art.scene import EMPTY, Scene, TileLayer
from tileloom.art.sheet import Frame
from tileloom.core.arrays import Bytes, Ints, Mask, read_only
from tileloom.core.rect import Rect
from tileloom.engine.features import SIXTEENTHS, Marker
from tileloom.world.pictures import SMALLEST_TEXTURED_SCALE, render, scene
from tileloom.world.world import World

# The objects of a chunk and of a marker, beside the arrays.
_CHUNK_BYTES, _MARKER_BYTES = 2048, 256


class Motion(NamedTuple):
    """What it takes to draw a chunk's animated cells again."""

    ground: Scene
    animations: dict[int, tuple[Frame, ...]]
    bare: Mask
    """The pixels that no prop or shadow touches. Only they move, so no prop is drawn twice."""


@dataclass(eq=False, kw_only=True)
class Tiles:
    """What collision needs of a square."""

    rect: Rect
    walkable: Mask
    revision: int
    """The last of the world's revisions that it is known to be right for."""

    @property
    def nbytes(self) -> int:
        return _CHUNK_BYTES + self.walkable.nbytes


@dataclass(eq=False, kw_only=True)
class Chunk(Tiles):
    pixels: Bytes
    """What `render` gives for `rect`. Animation replaces this array, and never writes to it."""
    opaque: bool
    props: Ints
    """For each prop that shows, back to front: its image in `world.atlas`, its left, top, right
    and bottom in `pixels`, and the y of its foot in sixteenths."""
    markers: list[Marker]
    motion: Motion | None = None
    moment: int | None = None
    """The time that `pixels` shows, in milliseconds; None for the still picture."""

    @property
    def nbytes(self) -> int:
        size = self.pixels.nbytes + self.props.nbytes + len(self.markers) * _MARKER_BYTES
        if self.motion:
            size += self.motion.bare.nbytes
            size += sum(layer.cells.nbytes for layer in self.motion.ground.layers)
        return super().nbytes + size

    def animate(self, moment: int | None) -> None:
        if self.motion and moment != self.moment:
            ground, animations, bare = self.motion
            cells = np.append(np.arange(len(ground.sheet)), EMPTY).astype(np.int16)
            if moment is not None:
                cells[list(animations)] = [_cell_at(each, moment) for each in animations.values()]
            layers = tuple(replace(layer, cells=cells.take(layer.cells)) for layer in ground.layers)
            pixels = draw_scene(replace(ground, layers=layers), len(bare) // self.rect.h)
            np.copyto(packed(pixels), packed(self.pixels), where=~bare)
            self.pixels = read_only(pixels)
        self.moment = moment


def make_chunks(world: World, rects: Sequence[Rect], scale: int) -> Iterator[Chunk]:
    """Draw rectangles that lie close together, from one scene: a small one costs as much."""
    revision = world.revision  # Before the read, so that an edit during it counts as later.
    left, top = min(rect.x for rect in rects), min(rect.y for rect in rects)
    right, bottom = max(rect.right for rect in rects), max(rect.bottom for rect in rects)
    whole = scene(world, left, top, right - left, bottom - top)
    assert whole.facts
    walkable, markers = whole.facts.walkable, whole.facts.markers
    boxes = _boxes(whole, scale)
    for rect in rects:
        x, y, w, h = (side * scale for side in (rect.x - left, rect.y - top, rect.w, rect.h))
        near = boxes - (0, x, y, x, y, 0)
        shown = (near[:, 1] < w) & (near[:, 2] < h) & (near[:, 3] > 0) & (near[:, 4] > 0)
        if scale < SMALLEST_TEXTURED_SCALE:
            pixels, motion = render(world, *rect, scale=scale), None
        else:
            pixels, motion = _drawn(_cut(whole, rect, shown), scale)
        yield Chunk(
            rect=rect,
            walkable=read_only(walkable[rect.within(whole.window)].copy()),
            revision=revision,
            pixels=read_only(pixels),
            opaque=bool(packed(pixels).min() >> 24 == 255),
            props=read_only(near[shown & ~whole.sprites["shadow"]]),
            markers=[marker for marker in markers if rect.contains(marker.x, marker.y)],
            motion=motion,
        )


def _boxes(whole: Scene, scale: int) -> Ints:
    """A row like those of `Chunk.props` for every sprite."""
    sprites = whole.sprites
    numbers, which = np.unique(sprites["image"], return_inverse=True)
    images = [whole.atlas.image(number, scale) for number in numbers]
    frames = np.array([(*anchor, *pixels.shape[:2]) for pixels, anchor in images], dtype=np.int64)
    anchor_x, anchor_y, h, w = frames.reshape(-1, 4)[which].T
    x = (sprites["x"] - whole.window.x * SIXTEENTHS) * scale // SIXTEENTHS - anchor_x
    y = (sprites["y"] - whole.window.y * SIXTEENTHS) * scale // SIXTEENTHS - anchor_y
    return np.column_stack([sprites["image"], x, y, x + w, y + h, sprites["y"]])


def _cut(whole: Scene, rect: Rect, shown: Mask) -> Scene:
    layers = []
    for layer in whole.layers:
        cells = layer.cells[
            rect._replace(w=rect.w + layer.dual, h=rect.h + layer.dual).within(whole.window)
        ]
        if cells.max() != EMPTY:
            layers.append(TileLayer(layer.name, cells.copy(), layer.dual))
    return Scene(rect, whole.sheet, tuple(layers), whole.sprites.compress(shown), whole.atlas)


def _drawn(part: Scene, scale: int) -> tuple[Bytes, Motion | None]:
    ground = Scene(part.window, part.sheet, part.layers)
    pixels = draw_scene(ground, scale)
    used = np.unique(np.concatenate([[EMPTY], *(one.cells.ravel() for one in part.layers)]))
    known = part.sheet.animations
    animations = {cell: known[cell] for cell in used.tolist() if cell in known}
    before = packed(pixels).copy() if animations else None
    part.atlas.draw(pixels, part.sprites, part.window, (0, 0), scale)
    return pixels, None if before is None else Motion(ground, animations, before == packed(pixels))


def _cell_at(frames: tuple[Frame, ...], milliseconds: int) -> int:
    """The cell that an animation shows.

    >>> [_cell_at(((7, 300), (8, 100)), time) for time in (0, 299, 300, 400)]
    [7, 7, 8, 7]
    """
    left = milliseconds % sum(time for _, time in frames)
    for cell, time in frames[:-1]:
        if (left := left - time) < 0:
            return cell
    return frames[-1][0]
