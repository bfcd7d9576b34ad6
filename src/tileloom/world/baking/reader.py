"""Read a world from its baked store, and generate only what the store lacks."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from tileloom.core.rect import Rect
from tileloom.engine.edits.chunks import strange_props
from tileloom.engine.edits.ledger import TOP, Ledger
from tileloom.engine.edits.overlay import Overlay
from tileloom.engine.evaluator import Evaluator, Progress
from tileloom.engine.features import FEATURE_LAYERS
from tileloom.engine.layers import Layers, Mosaic
from tileloom.engine.pipeline import Pipeline
from tileloom.storage.baked.grids import CHUNK, SHARD
from tileloom.storage.baked.store import Store, checked_save, read_attributes
from tileloom.world.baking.shards import layout_of, legend_of

if TYPE_CHECKING:
    from tileloom.world.world import World


def open_store(path: Path) -> tuple[Path, Callable[["World"], None]]:
    """The store's save file, and what makes the world of that save read from the store."""
    attributes = read_attributes(path)

    def attach(world: "World") -> None:
        if _meanings(attributes) != _meanings(legend_of(world)):
            return  # Another release numbered them. Generating gives the same tiles.
        baked_edits = Overlay(Ledger({TOP: world._overlay.chunks()}), TOP)
        store = Store(path, layout_of(world, attributes["window"]))
        world._evaluator = BakedEvaluator(world._pipeline, store, baked_edits.touches)

    return checked_save(path, attributes), attach


def _meanings(legend: Mapping[str, Any]) -> object:
    """The names behind a store's numbers, without the looks of its kinds."""
    try:
        kinds = [[kind["name"] for kind in legend[table]] for table in ("kinds", "surfaces")]
        return kinds, legend["labels"], legend["clips"]
    except (LookupError, TypeError):
        return None


class BakedEvaluator(Evaluator):
    """`edited` says where the store holds edits, which must not pass for generated tiles."""

    def __init__(self, pipeline: Pipeline, store: Store, edited: Callable[[Rect], bool]) -> None:
        super().__init__(pipeline, pipeline.steps)
        self._baked, self._edited, self._pipeline = store, edited, pipeline

    def read(self, window: Rect, threads: int = 1, progress: Progress | None = None) -> Layers:
        mosaic, baked = Mosaic(window, self._dtypes), self._baked.layout.window
        pieces = list(_around(window, baked))
        for shard in _squares(window & baked, baked, SHARD):
            piece = shard & window
            is_written = self._cache.get(("written", shard), partial(self._baked.has, shard))
            if is_written and not self._edited(piece):
                self._copy(shard, piece, mosaic)
                if progress:
                    progress(piece.area)
            else:
                pieces.append(piece)
        for piece in pieces:
            generated = super().read(piece, threads, progress)
            for name in self._dtypes:
                mosaic.paste(name, generated, piece)
        return mosaic.finish()

    def _copy(self, shard: Rect, piece: Rect, mosaic: Mosaic) -> None:
        for name in self._baked.layout.dtypes:
            whole_rows = name in FEATURE_LAYERS
            for part in _squares(
                piece._replace(x=shard.x, w=1) if whole_rows else piece, shard, CHUNK
            ):
                col, row = (part.x - shard.x) // CHUNK, (part.y - shard.y) // CHUNK
                load = partial(self._checked_chunk, name, shard, col, row)
                array = self._cache.get((name, shard, col, row), load)
                part = part._replace(w=shard.w) if whole_rows else part
                mosaic.paste(name, Layers(part, {name: array}), part & piece)

    def _checked_chunk(self, name: str, shard: Rect, col: int, row: int) -> NDArray[Any]:
        """A chunk that holds nothing which this world has no name for."""
        array = self._baked.chunk(name, shard, col, row)
        if name == "props":
            is_sound = not strange_props(array, len(self._pipeline.clips)).any()
        elif name in ("ground", "surface"):
            inside = array[: shard.h - row * CHUNK, : shard.w - col * CHUNK]
            is_sound = inside.max() < len(self._pipeline.labels(name))
        else:
            is_sound = True
        if not is_sound:
            raise self._baked.damaged(name, shard)
        return array


def _squares(rect: Rect, frame: Rect, side: int) -> Iterator[Rect]:
    """The squares of a grid over `frame` that touch `rect`, which lies in it."""
    if rect.area:
        local = rect._replace(x=rect.x - frame.x, y=rect.y - frame.y)
        for col, row in local.coarse(side).points():
            yield Rect(frame.x + col * side, frame.y + row * side, side, side) & frame


def _around(window: Rect, hole: Rect) -> Iterator[Rect]:
    """`window` less `hole`, as up to four strips."""
    hole &= window
    if not hole.area:
        yield window
        return
    strips = (
        window._replace(h=hole.y - window.y),
        Rect(window.x, hole.y, hole.x - window.x, hole.h),
        Rect(hole.right, hole.y, window.right - hole.right, hole.h),
        window._replace(y=hole.bottom, h=window.bottom - hole.bottom),
    )
    yield from (strip for strip in strips if strip.area)
